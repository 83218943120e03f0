#!/usr/bin/env bats
# What a signal's code means, and what it does not.

load helpers
load causes.bash

KERNEL=(gcc causes/kernel.c -O1 -g -pthread -fno-omit-frame-pointer -fno-stack-protector -lm -ldl)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build "${KERNEL[@]}"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	need_kernel_cores
	cp "$BATS_FILE_TMPDIR/exe" .
}

# may_die KIND FUNCTION WAY: as dies, where this kernel and this processor can.
may_die() {
	crash ./exe "$3" 2>/dev/null || skip "$3 does not fault here"
	walk core
	assert_field '.crash | "\(.kind) \(.function)"' "$1 $2"
}

@test "a quotient that does not fit is no division by zero" {
	for way in quotient quotient_in_memory; do
		dies unknown "$way" "$way"
		assert_field .crash.reason integer-overflow
	done
	dies divide-by-zero half_zero half_zero
	assert_field .crash.summary "integer division by zero in half_zero"
}

@test "a floating-point exception, a bad opcode and a misaligned vector are called what they are" {
	dies unknown float_overflow float_overflow
	assert_summary "^floating-point overflow in"
	dies illegal-instruction bad_opcode bad_opcode
	assert_field .crash.reason null
	dies bad-address misaligned misaligned
	assert_field '.crash | [.reason, .address[-3:]] | join(" ")' "misaligned 004"
}

@test "the lack of a huge page is no file that was cut" {
	may_die unknown huge_page huge_page
	assert_summary "^no huge page was free"
}

@test "a full file system is no file that was cut" {
	mkdir small
	unshare -rm mount -t tmpfs none small 2>/dev/null || skip "no file system can be mounted"
	# shellcheck disable=SC2016 # for the inner shell
	unshare -rm sh -c 'mount -t tmpfs -o size=64k none small && "$0" ./exe long_file small/ledger &&
		corewalk --json core >report.json' "$CORES/crash"
	assert_field '.crash | "\(.kind) \(.reason)"' "unknown no-file-page"
	assert_summary "at offset 65536, in .*: the file is long enough now"
	walk core
	assert_summary "the file was too short, or its file system was full$"
}

@test "a write past the end of a file that is at hand, or that lies in memory, is one" {
	for way in short_file short_memory_file; do
		crash ./exe "$way" ledger
		walk core
		assert_field .crash.kind file-truncated
		assert_summary "ledger.*, at offset 4096,"
	done
}

@test "seccomp's system call is named" {
	may_die killed getsid forbidden_call
	assert_summary "forbidden system call getsid "
	assert_field '.crash | [.code, .reason, .origin.function] | join(" ")' "SYS_SECCOMP forbidden-system-call forbidden_call"
}

@test "a memory tag that is reported late, and a shadow stack, give no address and so no null pointer" {
	dies bad-address null late_tag
	assert_field '.crash | [.reason, .address, .origin] | tojson' '["memory-tag",null,null]'
	dies bad-address syscall wrong_tag
	assert_field .crash.reason memory-tag
	dies protection syscall shadow_stack
	assert_field '.crash | [.reason, .address] | tojson' '["control-protection",null]'
}

@test "a read that a protection key forbids is no write" {
	dies protection locked_read locked_read
	assert_field '.crash | [.reason, .access] | join(" ")' "protection-key read"
}

@test "a worker of io_uring has no stack to miss" {
	may_die null-dereference ring ring
	assert_field '[.threads[1] | .complete, (.frames | length)] | tojson' '[true,0]'
	assert_equal "$status" 0
}

@test "a guard region inside the stack's mapping is an overflow only if the stack reached it" {
	may_die stack-overflow descend into_guard
	dies protection run_on_guarded_stack at_guard
}

@test "a return into a closed library is no overwritten return address" {
	dies stack-smashing null overwritten_return
	build gcc causes/pool.c -O1 -shared -fPIC -o libpool.so
	dies bad-call null closed_library ./libpool.so
	assert_summary "may have been closed"
}

@test "the return that ends a retpoline is a call" {
	build "${KERNEL[@]}" -fcf-protection=none -mindirect-branch=thunk
	crash ./exe poisoned_call
	walk core
	assert_field .crash.kind bad-call
}

# emulated ARCHITECTURE WAY [FLAG...]
emulated() {
	need clang ld.lld "qemu-$1"
	build clang causes/bare.c --target="$1-linux-gnu" -O1 -g -mno-relax -nostdlib -static -fuse-ld=lld -Qunused-arguments \
		-fno-omit-frame-pointer -DWAY="$2" "${@:3}"
	rm -f qemu_*.core
	prlimit --core=50000000 "qemu-$1" -s 65536 ./exe 2>/dev/null || true
	compgen -G 'qemu_*.core' >/dev/null || skip "this qemu-$1 writes no core"
	walk qemu_*.core exe
}

assert_returns_and_calls() {
	emulated "$1" overwritten_return
	assert_field .crash.kind stack-smashing
	emulated "$1" wild_call
	assert_field '.crash | "\(.kind) \(.function)"' "bad-call wild_call"
}

@test "on aarch64, an overwritten return address, a wild call, an assertion and a sanitizer's trap" {
	assert_returns_and_calls aarch64
	emulated aarch64 check -fasynchronous-unwind-tables
	assert_field .crash.message "Assertion failed: stock > 0 (shop.c: check: 77)"
	emulated aarch64 overflow -fsanitize=signed-integer-overflow -fsanitize-trap=all
	assert_field '.crash | [.kind, .message] | join(": ")' "trap: integer overflow in an addition"
}

@test "on riscv64, an overwritten return address and a wild call" {
	assert_returns_and_calls riscv64
}
