#!/usr/bin/env bats
# Stacks of programs that really crash.

load helpers

# chain COMPILER FLAG...
chain() {
	build "$1" chain.c "${@:2}"
	crash ./exe
	walk core exe
	assert_equal "$status" 0
	assert_functions "store scale^ update main"
	assert_lines chain.c store scale update main
}

@test "gcc's DWARF 2 to 5 gives every frame with its line, the inlined one too" {
	for version in 2 3 4 5; do chain gcc -O2 "-gdwarf-$version"; done
	assert_field '.threads[0].frames[0].column > 0' true
	assert_field '[.threads[0].frames[:3][].method] | join(" ")' "registers cfi cfi"
}

@test "64-bit DWARF, and rules in .debug_frame alone" {
	chain gcc -O2 -g -gdwarf64 -fno-asynchronous-unwind-tables -fno-dwarf2-cfi-asm
	assert_field '[.threads[0].frames[1:4][].method] | unique[]' cfi
}

@test "clang without .debug_aranges, linked by lld" {
	chain clang -O2 -g -fuse-ld=lld
}

@test "link-time optimization" {
	chain gcc -O2 -g -flto
}

@test "programs at a fixed address, static, and static and position-independent" {
	for flag in -no-pie -static -static-pie; do chain gcc -O1 -g "$flag"; done
}

@test "a core from gdb gives the same stack" {
	CORES_FROM=gdb chain gcc -O2 -g
	assert_field .crash.kind null-dereference
}

@test "the rules, names and lines may all be in a debug file" {
	build gcc chain.c -O2 -g -fno-asynchronous-unwind-tables -Wl,--build-id=0xabcdef01
	mkdir -p debug/.build-id/ab
	objcopy --only-keep-debug exe debug/.build-id/ab/cdef01.debug
	strip exe
	crash ./exe
	walk --debug-dir debug --unwind cfi core
	assert_functions "store scale^ update main"
	assert_lines chain.c store main
}

@test "without section headers the tables are found through the program headers" {
	build gcc chain.c -O2
	overwrite exe 40 '\0\0\0\0\0\0\0\0'
	overwrite exe 60 '\0\0\0\0'
	crash ./exe
	walk --unwind cfi core
	assert_equal "$status" 0
	assert_functions "? ? ? ?" # store, update, main and _start
}

@test "the C library's debug file is found by its build ID" {
	build gcc detour.c -O2 -g
	crash ./exe callback
	walk core
	assert_functions "compare sort main"
	assert_field '.threads[0].frames[1].file | test("/[mq]sort.c$")' true
	assert_field '.modules[] | select(.name == "libc.so.6") | .debug_file | startswith("/usr/lib/debug/.build-id/")' true
}

@test "frame pointers lead through code without tables, and such frames are marked" {
	build gcc chain.c -O0 -fno-asynchronous-unwind-tables
	crash ./exe
	walk --unwind cfi,frame-pointer core
	assert_functions "store update main"
	assert_field '[.threads[0].frames[1:3][].method] | unique[]' frame-pointer
	run -0 corewalk --unwind cfi,frame-pointer core
	assert_line --regexp ' update +\[frame-pointer\]$'
}

@test "a fault in the vDSO" {
	build gcc detour.c -O2 -g
	crash ./exe vdso
	walk core
	assert_functions "read_clock main"
	assert_field '.threads[0].frames[0].module' '[vdso]'
	assert_field '.modules[] | select(.name == "[vdso]") | .status' memory
}

@test "a call at a function's very end is counted to that function" {
	build gcc detour.c -O1 -g -fno-toplevel-reorder
	crash ./exe last
	walk core
	assert_functions "quit ends_with_call main"
	assert_lines detour.c quit ends_with_call
}

@test "signal handlers: plain, nested, on an alternate stack, and above a function's first instruction" {
	build gcc handlers.c -O2 -g
	local -A stacks=(
		[plain]="write_log on_outer serve main"
		[nested]="write_log on_inner on_outer serve main"
		[altstack]="write_log on_outer serve main"
		[entry]="write_log on_outer touch serve main"
	)
	for mode in "${!stacks[@]}"; do
		crash ./exe "$mode"
		walk core
		assert_equal "$status" 0
		assert_functions "${stacks[$mode]}"
	done
	crash ./exe entry
	walk core
	assert_lines handlers.c write_log touch
	assert_field '.threads[0].frames[] | select(.function == "touch") | .method' signal
}

@test "a signal trampoline without CFI is known by its bytes" {
	build gcc handlers.c -O2 -g
	crash ./exe restorer
	walk core
	assert_equal "$status" 0
	assert_functions "write_log on_outer bare_restorer serve main"
}

@test "500,000 frames fold into a screen that still shows main" {
	build gcc depths.c -O1 -g
	ulimit -S -s 16384
	crash ./exe 250000
	run -0 corewalk core
	assert [ "${#lines[@]}" -lt 24 ]
	assert_line '  ... the 2 frames above repeat 249999 more times'
	assert_line --regexp '^  #500001 .* main '
	walk core
	assert_field '.threads[0].frames[1].repeat | tojson' '{"length":2,"count":250000}'
	assert_field '.threads[0].frames[] | select(.function == "main") | .index' 500001
}

@test "--no-fold prints every round" {
	build gcc depths.c -O1 -g
	crash ./exe 20
	walk --no-fold core
	assert_functions "parse_value$(printf ' parse_list parse_value%.0s' {1..20}) main"
}

@test "C++ names have their namespaces, with and without DWARF" {
	build g++ exceptions.cc -O2 -g
	crash ./exe fault
	walk core
	assert_functions "bank::Vault<long>::operator[] bank::(anonymous namespace)::peek^ bank::withdraw main"
	assert_field '.threads[0].frames[0].symbol' _ZNK4bank5VaultIlEixEi
	walk --names-only core
	assert_functions "bank::Vault<long>::operator[] bank::withdraw main"
	assert_field '[.threads[0].frames[].file] | unique | tojson' '[null]'
}

@test "a function has the best of its names, and an address that no symbol covers has none" {
	build gcc aliases.S
	crash ./exe
	walk core
	assert_functions "? transfer main"
}
