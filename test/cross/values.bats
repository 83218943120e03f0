#!/usr/bin/env bats
# Globals, thread-locals and the faulting operand in programs that a cross compiler builds and qemu-user runs.

load ../bats/helpers
load ../bats/values

# crash_on TRIPLET QEMU [ARGUMENT]: the guest's core goes into a file of qemu's naming. That of qemu itself is left empty.
crash_on() {
	(ulimit -c unlimited && echo 0 >/proc/self/coredump_filter && 
		exec timeout -s KILL 10 "qemu-$2" -L "/usr/$1" -E "LD_LIBRARY_PATH=/usr/$1/lib" ./exe "${@:3}" >log) || true
	compgen -G 'qemu_exe_*.core' >/dev/null || skip "this version of qemu-$2 writes no cores"
	mv qemu_exe_*.core guest.core
}

# on TRIPLET QEMU
on() {
	local folders=(. "/usr/$1"/lib*/)
	need "$1-gcc" "qemu-$2"
	build_globals "$1-gcc" -O1
	crash_on "$1" "$2"
	assert_asked 17 "${folders[@]/#/--lib-path=}" guest.core exe
	for level in -O0 -O2; do
		# The access is then in a delay slot, and the pc at its branch. SPARC has no operands.
		[[ $1$level != mips*-O2 && $1 != sparc* ]] || continue
		build "$1-gcc" values/operands.c -g $level
		crash_on "$1" "$2" chain
		walk --lib-path "/usr/$1/lib" guest.core exe
		assert_field .crash.operand "order->customer->home->zip"
	done
}

@test "aarch64" { on aarch64-linux-gnu aarch64; }
@test "arm" { on arm-linux-gnueabihf arm; }
@test "armel" { on arm-linux-gnueabi arm; }
@test "i386" { on i686-linux-gnu i386; }
@test "mips" { on mips-linux-gnu mips; }
@test "mips64" { on mips64-linux-gnuabi64 mips64; }
@test "mipsel" { on mipsel-linux-gnu mipsel; }
@test "mips64el" { on mips64el-linux-gnuabi64 mips64el; }
@test "ppc" { on powerpc-linux-gnu ppc; }
@test "ppc64" { on powerpc64-linux-gnu ppc64; }
@test "ppc64le" { on powerpc64le-linux-gnu ppc64le; }
@test "riscv64" { on riscv64-linux-gnu riscv64; }
@test "s390x" { on s390x-linux-gnu s390x; }
@test "sparc64" { on sparc64-linux-gnu sparc64; }
