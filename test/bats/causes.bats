#!/usr/bin/env bats
# Why a process died.

load helpers
load causes.bash

DEATHS=(gcc deaths.c -O1 -g -pthread -D_FORTIFY_SOURCE=2 -fstack-protector-strong)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build "${DEATHS[@]}"
	build g++ exceptions.cc -O2 -g -o throws
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{exe,throws} .
	ulimit -S -s 512
}

@test "a null pointer, with the instruction that read through it" {
	dies null-dereference null_read null_read
	assert_field '.crash | [.signal, .code, .address, .access] | join(" ")' "SIGSEGV SEGV_MAPERR 0x18 read"
	assert_regex "$(field .crash.instruction)" '^mov.*0x18'
}

@test "a null pointer with an offset beyond the first pages" {
	dies null-dereference null_far null_far
	assert_field .crash.address 0x61a80
}

@test "an unmapped address" {
	dies bad-address unmapped unmapped
	assert_field .crash.summary "write to the unmapped address $(logged address) in unmapped"
}

@test "a non-canonical address is no null pointer, although the kernel says 0" {
	dies bad-address poisoned poisoned
	assert_field '.crash | [.code, .address] | join(" ")' "SI_KERNEL $(logged address)"
}

@test "a write to read-only memory names the mapping" {
	dies protection constant constant
	assert_field .crash.summary "write to read-only memory at $(logged address) in constant: it belongs to $PWD/exe"
}

@test "a read past the end of a mapped file names the file and the offset" {
	dies file-truncated short_file short_file
	assert_summary "/ledger.dat, at offset 4196"
}

@test "a call to null, to the heap or to a non-canonical address blames the caller" {
	dies bad-call null_call null_call
	assert_field '.threads[0].frames[1].method' bad-call
	assert_functions "null_call main"
	assert_equal "$status" 0
	dies bad-call heap_call heap_call
	assert_field .crash.address "$(logged address)"
	dies bad-call poisoned_call poisoned_call
}

@test "a division by zero and a deliberate trap" {
	dies divide-by-zero divide divide
	dies trap illegal illegal
	assert_field .crash.instruction ud2
}

@test "a stack overflow gives the depth, the recursing functions and the guard" {
	dies stack-overflow descend thread_overflow
	assert_summary "^stack overflow in descend: 1[0-9]{3} frames deep, recursing through descend; 0x[0-9a-f]+ is in the guard of"
	crash ./exe tick
	walk core
	assert_summary "^stack overflow in t[io]ck: .* recursing through tick, tock; 0x[0-9a-f]+ is below the stack of 512 KiB"
}

@test "a stack that has no room for a signal frame has overflowed" {
	need_kernel_cores # gdb would write a core for each signal
	dies stack-overflow fault_again endless_faults
}

@test "a protected page near a small stack is no overflow" {
	crash ./exe beyond_guard
	walk core
	assert_field '.crash | "\(.kind) \(.address)"' "protection $(logged address)"
}

@test "a stack that runs out inside the C library blames its caller" {
	dies stack-overflow narrate narrate
}

@test "a failed assertion gives its text, in a stripped static program too" {
	dies assertion check bad_limit
	assert_regex "$(field .crash.message)" "check: Assertion .limit > 0' failed.$"
	build "${DEATHS[@]}" -static -s
	crash ./exe bad_limit
	walk core
	assert_field .crash.kind assertion
	assert_regex "$(field .crash.message)" "limit > 0"
}

@test "glibc's checks blame the program's function, with shared and with static libraries" {
	for link in -pie -static; do
		build "${DEATHS[@]}" "$link"
		dies heap-corruption double_free double_free
		assert_regex "$(field .crash.message)" "double free"
		dies buffer-overflow long_name long_name
		dies buffer-overflow long_number long_number
		dies stack-smashing canary canary
		dies abort give_up give_up
		assert_field .crash.message null
	done
}

@test "a function of the program is to blame even if the C library has one of its name" {
	dies abort unlink_chunk unlink_chunk
}

@test "in a stripped program, an abort blames its caller, and two of them have two signatures" {
	strip exe -o stripped
	crash ./stripped give_up
	walk core
	assert_equal "$(addr2line -fe exe "$(printf %x $(($(field '.crash.summary | sub(".*\\+"; "")') - 1)))" | head -1)" give_up
	build "${DEATHS[@]}" -static -s -o static
	for program in stripped static; do
		for bug in give_up unlink_chunk long_name long_number; do
			crash "./$program" "$bug"
			walk core
			field .crash.signature
		done
	done >signatures
	assert_equal "$(sort -u signatures | grep -c "")" 8
}

@test "musl's stack protector, which faults in place, and the end of its threads' stacks" {
	build musl-gcc "${DEATHS[@]:1}"
	dies stack-smashing canary canary
	dies null-dereference null_read thread_null
	assert_functions "null_read run"
	assert_field '.threads[0].complete' true
}

@test "a signal from another process names the sender" {
	crash ./exe killed
	walk core
	assert_field '.crash | [.kind, .sender_pid, .sender_uid, .address] | tojson' "[\"killed\",$(logged sender),$(id -u),null]"
}

@test "behind a handler that aborts or raises, the first fault is the cause" {
	for handler in abort raise return alternate; do
		dies bad-address unmapped unmapped "$handler"
		assert_field '.crash | [.original_signal, .address] | join(" ")' "SIGSEGV $(logged address)"
	done
	dies bad-call null_call null_call abort
	assert_field .crash.signal SIGABRT
}

@test "a stack overflow behind a handler that ran on an alternate stack and has returned" {
	dies stack-overflow descend descend alternate
	assert_field .crash.original_signal SIGSEGV
}

@test "a handler's signal to the whole process may end it in another thread than the one that faulted" {
	dies null-dereference null_read thread_null kill
	assert_summary "in null_read, in thread $(field '.threads[1].tid') "
	assert_field '.crash.tid == .process.pid' true
}

@test "behind a handler that raises a signal from another process again, the sender is known" {
	crash ./exe killed raise_with_info
	walk core
	assert_field '.crash | [.kind, .sender_pid, .original_signal] | tojson' "[\"killed\",$(logged sender),null]"
}

@test "an assertion or a fault that the program recovered from is not the cause of a later abort" {
	dies abort abort_after_assertion abort_after_assertion
	assert_field .crash.message null
	dies abort on_alarm alarm_after_fault
}

@test "a handler of SIGABRT does not take the blame for an assertion" {
	dies assertion check bad_limit raise
	assert_field .crash.original_signal null
}

@test "a handler that faults by itself is to blame" {
	build gcc handlers.c -O2 -g
	dies null-dereference write_log plain
	assert_field .crash.original_signal null
}

@test "an uncaught exception gives its type and what(), and never those of an earlier one" {
	local -A expected=(
		[standard]="std::invalid_argument: no such account"
		[nested]="std::invalid_argument: no such account"
		[handler]="std::invalid_argument: no such account"
		[derived]="bank::Overdrawn: balance below zero"
		[stored]="std::length_error: kept for later"
		[index]="std::out_of_range: vector::_M_range_check: __n (which is 5) >= this->size() (which is 2)"
		[number]="double: null"
	)
	for mode in "${!expected[@]}"; do
		PROGRAM=./throws dies uncaught-exception bank::withdraw "$mode"
		assert_field '.crash | "\(.exception_type): \(.message)"' "${expected[$mode]}"
	done
	crash ./throws noexcept
	walk core
	assert_field .crash.exception_type std::invalid_argument
	PROGRAM=./throws dies abort bank::withdraw terminate
	assert_field .crash.exception_type null
}

@test "a deadlock lists the threads of the ring, and not one that merely waits" {
	build gcc locks.c -O2 -g -pthread
	for arguments in "inherit 2" "inherit 3" 1 2 4; do
		# shellcheck disable=SC2086 # they may be two words
		crash ./exe $arguments
		walk core
		assert_field '.deadlocks[].tids | join(" ")' "$(logged ring)"
	done
	run -0 corewalk core
	assert_line "Deadlock: threads $(logged ring | sed 's/ /, /g') wait for each other"
}

@test "the signature is the CRC-64 that the manual defines" {
	dies assertion check bad_limit
	printf '%s\n' assertion check bad_limit main "\`limit > 0' failed." | xz --check=crc64 >lines.xz
	assert_field .crash.signature "$(xz --robot -lvv lines.xz | awk '$1 == "block" { print $11 }')"
}

@test "ten bugs, each crashed five times and once more with its lines moved, give ten groups" {
	need_kernel_cores # sixty runs of gdb take too long
	build "${DEATHS[@]}" -DMOVED -o moved
	for bug in null_read null_string unmapped null_call double_free give_up descend tick either_check second; do
		for program in exe exe exe exe exe moved; do
			if [[ $bug == second ]]; then SECOND=1 crash "./$program" either_check; else crash "./$program" "$bug"; fi
			walk core
			cat report.json >>all.jsonl
		done
	done
	run -0 corewalk-group --json all.jsonl
	assert_equal "$(jq -sc 'flatten | map(.count)' <<<"$output")" '[6,6,6,6,6,6,6,6,6,6]'
}

@test "the signature does not depend on the CPU's choice among string functions" {
	crash ./exe null_string
	walk core
	first=$(field .crash.signature)
	GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-AVX512VL,-AVX512BW,-SSE4_2 crash ./exe null_string
	walk core
	assert_field .crash.function __strlen_sse2
	assert_field .crash.signature "$first"
}

@test "the signature does not depend on the tail calls that the C library's debug file shows" {
	crash ./exe null_compare
	walk core
	first=$(field .crash.signature)
	walk --unwind signal,bad-call,cfi core
	assert_field .crash.signature "$first"
}
