#!/usr/bin/env bats
# Which frame is to blame, and where the origin is.

load helpers
load causes.bash

BLAME=(gcc causes/blame.c -O1 -g -pthread -fno-builtin)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc causes/pool.c -O1 -g -shared -fPIC -o libpthreadpool.so
	build "${BLAME[@]}" "$PWD/libpthreadpool.so" -lm
	build "${BLAME[@]}" "$CORES/causes/pool.c" -static -lm -o static
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{exe,static} .
}

@test "a fault in the C library has its origin in the caller, with shared and with static libraries" {
	for way in "exe measure" "static measure" "exe split"; do
		crash "./${way% *}" "${way#* }"
		walk core
		assert_origin causes/blame.c "${way#* }"
		assert_summary "^null pointer dereference at 0x0 in .*, from ${way#* } at blame.c:[0-9]+(:|$)"
	done
}

@test "a static C library is known by its place, and a function of the program's is not by its name" {
	PROGRAM=./static dies heap-corruption bad_free bad_free
	PROGRAM=./static dies abort sysmalloc sysmalloc
}

@test "neither a library's name nor a file's makes code the C library's" {
	dies abort pool_check in_library
	cp "$CORES/causes/blame.c" malloc.c
	gcc -D_GNU_SOURCE -I"$CORES" malloc.c "$CORES/causes/pool.c" -pthread -lm -o exe
	dies assertion first_check first_check
}

@test "an abort that no frame of the program's called blames nothing, and its signature is the program's own" {
	for program in exe static; do
		PROGRAM=./$program dies abort null at_exit
		assert_field .crash.origin null
		field .crash.signature
	done >signatures
	assert_equal "$(sort -u signatures | wc -l)" 2
}

@test "without the C library, an abort is blamed on its caller, and nothing else beyond a gap" {
	mkdir empty
	crash ./exe give_up
	walk --sysroot empty core exe
	assert_field '.crash | "\(.kind) \(.function)"' "abort give_up"
	crash ./exe first_check
	walk --sysroot empty core exe
	assert_field '.crash | "\(.kind) \(.function)"' "assertion first_check"
	crash ./exe at_exit
	walk --sysroot empty core exe
	assert_field '.crash | [.function, .origin] | tojson' '[null,null]'
}

@test "a thread that only took the signal is not to blame, and one that sent it is" {
	crash ./exe watchdog
	walk core
	assert_field .crash.kind abort
	# The sender may still be in its call.
	assert_regex "$(field '.crash | "\(.function) \(.origin.function)"')" '^(null null|watch watch)$'
	dies abort kill_self kill_self
}

@test "a handler that ends in a trap is to blame only if no fault came before" {
	need_kernel_cores
	dies null-dereference trap_after_fault trap_after_fault
	assert_field '.crash | [.signal, .original_signal] | join(" ")' "SIGILL SIGSEGV"
	dies trap last_words trap_after_alarm
}

@test "the message of an assertion is never another thread's" {
	need_kernel_cores
	dies assertion first_check two_checks
	assert_regex "$(field .crash.message)" "blame.c:$(marked causes/blame.c first_check): first_check: Assertion .one == 2' failed.$"
}

@test "musl keeps no message, so an assertion's is read from the call" {
	build musl-gcc "${BLAME[@]:1}" "$CORES/causes/pool.c"
	dies assertion first_check first_check
	assert_field .crash.message "$(sed -n 1p log)"
}

@test "no option changes the cause" {
	build gcc deaths.c -O1 -g -pthread
	for arguments in "thread_null kill" "double_free" "bad_limit raise" "null_string"; do
		# shellcheck disable=SC2086 # they may be two words
		crash ./exe $arguments
		walk core
		whole=$(field '.crash | tojson')
		brief=$(field '.crash | [.kind, .reason, .message, .address, .origin.function] | tojson')
		for options in "-t crashed" "-n 1" "--skip 3" "--unwind frame-pointer" "--unwind cfi"; do
			# shellcheck disable=SC2086
			walk $options core
			assert_field '.crash | tojson' "$whole"
		done
		walk --names-only core
		assert_field '.crash | [.kind, .reason, .message, .address, .origin.function] | tojson' "$brief"
	done
}

@test "a summary names a recursion without a symbol by its module, and not by a build ID" {
	build gcc deaths.c -O1 -pthread -s -Wl,--build-id
	ulimit -S -s 512
	dies stack-overflow null descend
	assert_summary "recursing through exe\+0x[0-9a-f]+;"
}

@test "a signal from another process has no origin" {
	build gcc deaths.c -O1 -g -pthread
	crash ./exe killed
	walk core
	assert_field '.crash | [.kind, .origin] | tojson' '["killed",null]'
}

@test "a function of the program with the name of a thread's first does not end the stack" {
	build gcc causes/blame.c "$CORES/causes/pool.c" -O1 -pthread -lm -fno-asynchronous-unwind-tables -Dmeasure=thread_start
	crash ./exe measure
	walk core
	assert_functions "thread_start main"
}

@test "an abort through libgfortran blames its caller" {
	need gfortran
	printf '%s\n' 'subroutine check_step' 'call abort' 'end' 'call check_step' 'end' >heat.f90
	gfortran -g heat.f90 -o exe
	dies abort check_step
}

@test "a recursion in a script names the script's function" {
	printf '%s\n' 'import sys' 'sys.setrecursionlimit(10 ** 6)' 'def spiral(n): return sum(map(spiral, [n]))' 'spiral(0)' >spiral.py
	ulimit -S -s 512
	crash /usr/bin/python3 spiral.py
	walk core
	assert_field '.crash | "\(.kind) \(.origin.function):\(.origin.line)"' "stack-overflow spiral:3"
	assert_summary "recursing through spiral;"
	walk --names-only core
	assert_field .crash.origin.function spiral
}
