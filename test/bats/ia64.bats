#!/usr/bin/env bats
# IA-64: descriptors against the assembler, and whole cores.
#
# The stored cores were written by Linux 4.19 in the Ski simulator, with stored/gate.S as its gate page. Their expected
# pc, sp and bsp come from a second run that was single-stepped under ptrace.

load helpers

unpack() {
	xz -dc "$CORES/ia64/stored/$1.core.xz" >core
	xz -dc "$CORES/ia64/stored/$1.exe.xz" >exe
}

# frames FILTER: what the filter makes of each frame, on one line.
frames() {
	field "[.threads[0].frames[] | $1] | join(\" \")"
}

assert_frame() {
	assert_field "first(.threads[0].frames[] | select(.function == \"$1\")) | \"\(.pc) \(.sp) \(.bsp)\"" "${*:2}"
}

@test "the decoder and the encoder agree with the assembler on every unwind directive" {
	need ia64-linux-gnu-as
	ia64-linux-gnu-as "$CORES/ia64/directives.s" -o directives.o
	"$BUILD/test/tools/ia64_records" directives.o >records
	sed -n 's|.*//= ||p' "$CORES/ia64/directives.s" | sed 's/; /\n/g' | sort >expected
	grep -vxE 'R1 (prologue|body) 0' records | sort | diff expected -
	assert_equal "$(cut -d' ' -f1 records | sort -uV | xargs)" \
		"B1 B2 B3 B4 P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 R1 R2 R3 X1 X2 X3 X4"
}

@test "a signal in the gate page's system call leads back through b6, b0 and r11" {
	unpack signal-in-gate
	walk core exe
	assert_equal "$status" 0
	assert_field .core.arch ia64
	assert_equal "$(frames .function)" \
		"sys_break give_up handler __kernel_sigtramp __kernel_syscall_via_epc sys_gate send work main _start"
	assert_equal "$(frames .method)" "registers ia64 ia64 ia64 signal ia64 ia64 ia64 ia64 ia64"
	assert_equal "$(frames '.line // empty')" "13 23 8 29 37"
	assert_frame sys_break 0x4000000000000722 0x60000fffffffb310 0x60000800000000e8
	assert_frame sys_gate 0x4000000000000760 0x60000fffffffbe20 0x6000080000000070
	assert_frame _start 0x40000000000006f0 0x60000fffffffbe40 0x6000080000000000
}

@test "a handler on an alternate stack leads back to the first backing store, also in a stream and a slim core" {
	unpack signal-altstack
	walk --no-fold core exe --slim slim
	assert_equal "$status" 0
	assert_functions "report handler load $(printf 'descend %.0s' {0..40})main"
	assert_frame handler 0x4000000000000370 0x20000000000234f0 0x2000000000000308
	assert_frame load 0x40000000000003d1 0x60000fffffffbb90 0x6000080000000558
	assert_frame main 0x40000000000002a0 0x60000fffffffbe20 0x6000080000000000
	whole=$(field .threads)
	walk --no-fold - exe < <(cat core)
	assert_field .threads "$whole"
	walk --no-fold slim exe
	assert_field .threads "$whole"
}

@test "the fault that a handler caught is read from the signal frame" {
	unpack signal-altstack
	# Makes NT_SIGINFO say that the process, pid 38, sent itself SIGSEGV.
	note=$(grep -obUaF IGISCORE core | cut -d: -f1)
	overwrite core $((note + 12)) '\13\0\0\0\0\0\0\0\372\377\377\377\0\0\0\0\46\0\0\0'
	walk core exe
	assert_field '.crash | "\(.original_signal) \(.address) \(.function)"' "SIGSEGV 0x10 load"
}

@test "a call through a null entry address has its caller" {
	unpack null-entry-call
	walk core exe
	assert_equal "$status" 0
	assert_equal "$(frames '.function // .pc')" "0x0 dispatch deliver main _start"
	assert_field '.threads[0].frames[1].method' bad-call
	assert_field '.crash | "\(.kind) \(.function)"' "bad-call dispatch"
	assert_frame dispatch 0x4000000000000230 0x60000fffffffbe30 0x6000080000000038
}

@test "a core that ends before its backing store gives the frames that the registers prove" {
	unpack null-entry-call
	store=$(readelf -lW core | awk '$3 == "0x6000080000000000" { print $2 }')
	truncate -s $((store)) core
	walk core exe
	assert_equal "$status" 1
	assert_equal "$(frames '.function // .pc')" "0x0 dispatch"
	assert_regex "$(field '.threads[0].end')" '^the return address at 0x60000800000000.. is not in the core, which is truncated'
}

@test "--registers names the application registers" {
	unpack null-entry-call
	walk --registers core exe
	assert_field '.threads[0].registers | "\(.ip) \(.b0) \(.r12)"' "0x0 0x4000000000000230 0x60000fffffffbe30"
}

# address FILE SYMBOL [BIAS]
address() {
	printf '%#x' $((0x$(ia64-linux-gnu-nm "$1" | awk -v name="$2" '$3 == name { print $1 }') + ${3:-0}))
}

@test "frames in a shared library use its table, and without the library the walk says what it lacks" {
	need ia64-linux-gnu-as
	bias=0x2000000000040000
	ia64-linux-gnu-as -g "$CORES/ia64/library.s" -o library.o
	ia64-linux-gnu-as -g "$CORES/ia64/library.s" --defsym PROGRAM=1 -o program.o
	ia64-linux-gnu-ld -shared library.o -o library.so
	ia64-linux-gnu-ld program.o library.so -o exe
	"$BUILD/test/tools/ia64_library_core" "$PWD/exe" "$PWD/library.so" $bias \
		"$(address library.so inner_returns $bias)" "$(address exe _start_returns)" "$(address exe main_returns)" \
		"$(address library.so exported_returns $bias)" >core
	walk core
	assert_equal "$status" 0
	assert_equal "$(frames '"\(.module):\(.function):\(.sp[-3:])"')" \
		"library.so:inner:000 library.so:exported:080 exe:main:0c0 exe:_start:0e0"
	rm library.so
	walk core
	assert_equal "$(frames .module)" library.so
	assert_field '.threads[0].end' "the unwind table of library.so is not at hand"
}
