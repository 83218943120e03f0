#!/usr/bin/env bats
# The stored cores of MIPS. test/cores/foreign/crashes.c and test/cores/mips/particulars.c say what each must show.

load helpers
load stored

BY_KERNEL="mipsel mipsn32el mips64el"
# qemu-user wrote the others, and gives no address of a fatal fault.
ALL="$BY_KERNEL mips mipsn32 mips64 mips16"

setup_file() {
	unpack_stored mips "$ALL" mips/particulars.c
}

# expect NAMES WAY STACKS [CAUSE [OPTION...]]: the program's own functions in each thread, all found without a scan.
expect() {
	local name
	for name in $1; do
		walk_stored "$name" "$2" "${@:5}"
		assert_stacks "$3" "${4:-}"
		assert_field '"\(.core.arch) \(any(.threads[].frames[]; .method == "scan"))"' "${name%16} false"
	done
}

@test "a null store in a leaf, with tables and without" {
	stack="store scale variable_frame large_frame main"
	expect "$ALL" chain "$stack" "" --unwind code-analysis
	assert_lines foreign/crashes.c store variable_frame
	expect "$BY_KERNEL" chain "$stack" "null-dereference store"
	assert_lines foreign/crashes.c store variable_frame
	assert_field '.crash | "\(.signal) \(.code) \(.address) \(.access)"' "SIGSEGV SEGV_MAPERR 0x0 write"
	expect "$ALL" leaf "bare_leaf bare_inner without_tables frameless_leaf main"
}

@test "a null call, an assertion and a second thread" {
	expect "$ALL" call "dispatch main" "bad-call dispatch"
	assert_field '.threads[0].frames[1].line' "$(marked foreign/crashes.c dispatch)"
	expect "$ALL" assert "check main" "assertion check"
	expect "$ALL" threads "store worker, spin threads main"
}

@test "signal frames of both kinds give their fault, and none is made up" {
	expect "$ALL" nested "info_handler store faulting_handler caught_nested main" "null-dereference store"
	expect "${ALL% mips16}" plain "plain_handler store caught_plain main" "null-dereference store"
	expect mips16 plain "plain_handler store caught_plain main"
	expect "$ALL" async "plain_handler interrupted main" "abort plain_handler"
}

@test "without symbols, the starts of the process and of a thread are known by their code" {
	# qemu-user does not say that a thread stands in MIPS16 code, so that takes a symbol.
	for name in ${ALL% mips16}; do
		cp "$BATS_FILE_TMPDIR/$name/exe" exe
		# As on a router, there is no table of sections: e_shoff and e_shnum become 0.
		[[ $name == mips64* ]] && fields="40:8 60:2" || fields="32:4 48:2"
		for place in $fields; do
			dd if=/dev/zero of=exe bs=1 seek="${place%:*}" count="${place#*:}" conv=notrunc status=none
		done
		walk "$BATS_FILE_TMPDIR/$name/threads.core" exe
		assert_field "\"$name \([.threads[] | .complete, .frames[-1].function])\"" "$name [true,null,true,null]"
	done
}

@test "a fault in a delay slot is told of the instruction there" {
	expect "$BY_KERNEL" slot "in_delay_slot choose" "null-dereference in_delay_slot"
	assert_field '.crash | "\(.address) \(.access) \(.instruction | split("(")[0])"' "0x18 read lw v0,24"
}

@test "traps, and the addresses for which the kernel sends SIGBUS" {
	expect "$BY_KERNEL" divide "divide choose" "divide-by-zero divide"
	expect "$BY_KERNEL" trap "trap choose" "trap trap"
	expect "$BY_KERNEL" wildcall "call_to_kernel choose" "bad-call call_to_kernel"
	expect "$BY_KERNEL" wild "store_to_kernel choose" "bad-address store_to_kernel"
	assert_field '.crash | "\(.signal) \(.address)"' "SIGBUS 0x8000000000000000"
}

@test "a signal has its name, and its number on MIPS" {
	expect "$BY_KERNEL" sys "raise_sys choose" "killed raise_sys"
	assert_field '.crash | "\(.signal) \(.code)"' "SIGSYS SI_TKILL"
	files=("$BATS_FILE_TMPDIR"/mipsel/{sys.core,exe})
	assert_equal "$("$BUILD/corewalk" --format abrt "${files[@]}" | jq .signal)" 12
	"$BUILD/corewalk" --format gdb "${files[@]}" | grep -F 'signal SIGSYS, Bad system call.'
}

@test "system calls, a deadlock and a thread-local variable" {
	for row in mipsel:4003 mipsn32el:6000 mips64el:5000; do
		walk_stored "${row%:*}" deadlock
		assert_field '[.threads[].syscall.name // empty] | sort | join(" ")' "clock_nanosleep futex futex read"
		assert_field '.threads[].syscall | select(.name == "read") | "\(.number) \(.args[2])"' "${row#*:} 0x4d"
		assert_field '.threads[].syscall | select(.name == "clock_nanosleep") | .args[3]' null
		assert_field '[(.deadlocks | length), ([.threads[].waits_for.name // empty] | sort[])] | join(" ")' "1 first second"
		"$BUILD/corewalk" --print own "$BATS_FILE_TMPDIR/${row%:*}"/{deadlock.core,exe} | grep -F 'own = 42 '
	done
}

@test "--registers has the pc, sp and the return address" {
	for name in ${ALL% mips16}; do
		walk_stored "$name" chain --registers
		assert_field '.threads[0].registers | [.pc, .sp, .ra]' "$(field '.threads[0].frames | [.[0].pc, .[0].sp, .[1].pc]')"
	done
}

@test "frames of every shape agree with clang's tables, in release 6 too" {
	for target in mips-linux-gnu mips64el-linux-gnuabi64 mipsisa32r6el-linux-gnu mipsisa64r6-linux-gnuabi64; do
		for level in -O0 -O2; do
			build clang shapes.c --target=$target $level -fasynchronous-unwind-tables -fPIC -shared -nostdlib \
				-fuse-ld=lld -Wl,-z,notext -w
			run -0 "$BUILD/test/tools/analysis-accuracy" --verbose --agree 100 exe
		done
	done
}

@test "a machine that is not supported is named, and has its own layout and signals" {
	tar -xf "$CORES/m68k/m68k.tar.xz"
	walk core
	assert_equal "$status" 1
	assert_field '"\(.core.arch) \(.process.pid) \(.crash.tid) \(.crash.signal): \(.threads[0].end)"' \
		"m68k $(<pid) $(<pid) SIGSEGV: m68k is not supported"

	# The cores of MIPS have the common layout. Signal 12 is another on each of these.
	for row in '\x26\x90:alpha SIGSYS' '\x0f\x00:hppa SIGXCPU' '\x2a\x00:sh null'; do
		cp "$BATS_FILE_TMPDIR/mipsel/sys.core" core
		overwrite core 18 "${row%:*}"
		walk core
		assert_field '"\(.core.arch) \(.crash.signal)"' "${row#*:}"
	done
}

@test "a core that has notes and no memory still gives its process" {
	tar -xf "$CORES/m68k/m68k.tar.xz"
	overwrite core 44 '\0\1' # e_phnum
	walk core
	assert_field .process.pid "$(<pid)"
}

@test "a signal's frame that restores itself with a stack pointer of 0 is a circle" {
	cp "$BATS_FILE_TMPDIR/mips/chain.core" core
	# The page of trampolines moves to address 0, and a return address leads to code that returns there.
	overwrite core 0xdc '\0\0\0\0'
	overwrite core 0x7bdd6 '\x7f\xff'
	walk core "$BATS_FILE_TMPDIR/mips/exe"
	assert_field '.threads[0] | "\(.end), \([.frames[] | select(.method == "signal")] | length)"' "the walk goes in a circle, 1"
}
