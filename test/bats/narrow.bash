# shellcheck shell=bash

# build_32 SOURCE [FLAG...]: as `build`, for i386. It needs the C library alone, and not the compiler's.
build_32() {
	[[ -e /usr/lib32/crt1.o ]] || skip "libc6-dev-i386 is not installed"
	build gcc "$@" -m32 -no-pie -nostdlib -idirafter /usr/include/x86_64-linux-gnu /usr/lib32/crt{1,i,n}.o -L/usr/lib32 -lc
}
