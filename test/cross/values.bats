#!/usr/bin/env bats
# Globals, thread-locals and the faulting operand, for each compiler of Debian 12 that builds programs for another
# Linux. mk/values.mk lists the packages. Nothing is skipped: a tool that is missing is a failure.

load ../bats/helpers
load ../bats/values

TOOLS=$BUILD/cross

# Debian 12's qemu-user writes no cores of these.
setup_file() {
	"$ROOT/test/cross/fetch-qemu" "$TOOLS" alpha hppa riscv64 sparc64
}

# under_qemu_user MACHINE LIBRARIES [ARGUMENT]: the guest's core gets a name from qemu. That of qemu itself is left empty.
under_qemu_user() {
	(ulimit -c unlimited && echo 0 >/proc/self/coredump_filter &&
		PATH=$TOOLS:$PATH exec timeout -s KILL 60 "qemu-$1" -L "${2%/*}" -E "LD_LIBRARY_PATH=$2" ./exe "${@:3}" >log) || true
	mv qemu_exe_*.core guest.core
}

# under_kernel MACHINE LIBRARIES [ARGUMENT]
under_kernel() {
	timeout 600 "$ROOT/test/cross/run-guest" "$1" "$TOOLS/kernels" "${@:2}"
}

# on TRIPLET MACHINE [FLAG...]: RUN may name another way to run the program, and LIB another folder of the triplet's.
on() {
	local run=${RUN:-under_qemu_user} libraries=/usr/$1/${LIB:-lib}
	local folders=(. "$libraries" "/usr/$1"/lib*/)
	build_globals "$1-gcc" -O1 "${@:3}"
	"$run" "$2" "$libraries"
	assert_asked 17 "${folders[@]/#/--lib-path=}" guest.core exe
	for level in -O0 -O2; do
		# The access is then in a delay slot, and the pc at its branch. SPARC has no operands.
		[[ $1$level != mips*-O2 && $1 != sparc* ]] || continue
		build "$1-gcc" values/operands.c -g $level "${@:3}"
		"$run" "$2" "$libraries" chain
		walk --lib-path "$libraries" guest.core exe
		assert_field .crash.operand "order->customer->home->zip"
	done
}

# assert_unsupported NAME THREAD_LOCAL: the report says that the machine is not supported, and so does the expression.
assert_unsupported() {
	assert_equal "$status" 1
	assert_warning "^$1 \(.*\) is not supported"
	assert_field .crash.operand null
	assert_field ".values[] | select(.expression == \"$2\") | \"\(.pretty): \(.error)\"" \
		"null: thread-local variables cannot be found on $1, which is not supported"
}

# assert_globals_alone NAME TRIPLET: globals need no knowledge of the machine. Any other answer is an error.
assert_globals_alone() {
	local folders=(. "/usr/$2"/lib*/)
	ask_logged 17 "${folders[@]/#/--lib-path=}" guest.core exe
	assert_unsupported "$1" own_local
	field '.values[] | select(.pretty) | "\(.expression)\t\(.pretty)"' | diff <(grep -vE '_local|^errno' expected) -
}

# without_support TRIPLET MACHINE
without_support() {
	build_globals "$1-gcc" -O1
	under_qemu_user "$2" "/usr/$1/lib"
	assert_globals_alone "$2" "$1"
}

@test "aarch64" { on aarch64-linux-gnu aarch64; }
@test "arm" { on arm-linux-gnueabihf arm; }
@test "armel" { on arm-linux-gnueabi arm; }
@test "i386" { on i686-linux-gnu i386; }
@test "mips" { on mips-linux-gnu mips; }
@test "mips64" { on mips64-linux-gnuabi64 mips64; }
@test "mipsel" { on mipsel-linux-gnu mipsel; }
@test "mips64el" { on mips64el-linux-gnuabi64 mips64el; }
@test "mipsn32" { LIB=lib32 on mips64-linux-gnuabi64 mipsn32 -mabi=n32; }
@test "mipsn32el" { LIB=lib32 on mips64el-linux-gnuabi64 mipsn32el -mabi=n32; }
@test "mipsr6" { on mipsisa32r6-linux-gnu mips; }
@test "mipsr6el" { on mipsisa32r6el-linux-gnu mipsel; }
@test "mips64r6" { on mipsisa64r6-linux-gnuabi64 mips64; }
@test "mips64r6el" { on mipsisa64r6el-linux-gnuabi64 mips64el; }
@test "ppc" { on powerpc-linux-gnu ppc; }
@test "ppc64" { on powerpc64-linux-gnu ppc64; }
@test "ppc64le" { on powerpc64le-linux-gnu ppc64le; }
@test "riscv64" { on riscv64-linux-gnu riscv64; }
@test "s390" { RUN=under_kernel LIB=lib32 on s390x-linux-gnu s390 -m31; }
@test "s390x" { on s390x-linux-gnu s390x; }
@test "sparc64" { on sparc64-linux-gnu sparc64; }
@test "x32" { RUN=under_kernel on x86_64-linux-gnux32 x32; }

@test "not supported: alpha" { without_support alpha-linux-gnu alpha; }
@test "not supported: hppa" { without_support hppa-linux-gnu hppa; }
@test "not supported: m68k" { without_support m68k-linux-gnu m68k; }

@test "not supported: sh4, without its C library, which does not start under QEMU" {
	build sh4-linux-gnu-gcc values/bare.c -g -O1 -static -nostdlib
	under_qemu_user sh4 /usr/sh4-linux-gnu/lib
	walk -P mixed.wide -P mixed.low -P own_local guest.core exe
	assert_unsupported sh own_local
	assert_field '[.values[0, 1].pretty] | join(" ")' "-5000000000 -2"
}

@test "not supported: arc, which QEMU cannot run, so this is armel's program with arc's number" {
	build_globals arm-linux-gnueabi-gcc -O1
	under_qemu_user arm /usr/arm-linux-gnueabi/lib
	build arc-linux-gnu-gcc values/bare.c -c -o arc.o
	for file in guest.core exe *.so; do
		dd if=arc.o of="$file" bs=1 skip=18 seek=18 count=2 conv=notrunc status=none
	done
	assert_globals_alone arc arm-linux-gnueabi
}
