#!/usr/bin/env bats
# Who waits for whom. `make check-waits` runs the random tests here at length.

load helpers
load narrow

setup_file() {
	cd "$BATS_FILE_TMPDIR" && build g++ waits/hangs.cc -std=c++17 -O1 -g -pthread -o hangs
}

teardown() {
	[[ -z ${pid:-} ]] || { kill -KILL "$pid" && wait "$pid" 2>/dev/null; } || true
}

hang() {
	(ulimit -s 256 && crash "$BATS_FILE_TMPDIR/hangs" "$1")
	walk core
}

# assert_wait ROLE "KIND NAME OWNER"
assert_wait() {
	assert_field ".threads[] | select(.tid == $(logged "$1")) | .waits_for"' | "\(.kind) \(.name) \(.owner)"' "$2"
}

# graphs COUNT [KIND...]
graphs() {
	run -0 "$CORES/waits/check-graphs" corewalk ./exe "$@"
	assert_output --regexp ' [1-9][0-9]* owners and [1-9][0-9]* cycles'
}

@test "random graphs of locks give every owner and every cycle, and no other" {
	build gcc waits/graph.c -O1 -pthread
	graphs 12
}

@test "so they do in a stripped static program" {
	build gcc waits/graph.c -O1 -pthread -static -s
	graphs 12 once
}

@test "so they do with 32-bit words" {
	build_32 waits/graph.c -O1
	graphs 12
}

@test "so they do with musl" {
	need musl-gcc
	build musl-gcc waits/graph.c -O1
	graphs 12
	build musl-gcc waits/graph.c -O1 -static -s
	graphs 12 once barrier
}

@test "busy programs that cannot deadlock have no deadlock and no damage" {
	need_kernel_cores
	build gcc waits/busy.c -O2 -pthread
	run -0 "$CORES/waits/check-healthy" corewalk ./exe recursive=8 ordered=8 mixed=8 alone=8
}

@test "a thread that has only entered pthread_mutex_lock does not wait" {
	build gcc waits/busy.c -O1 -g -pthread
	gdb -nx -q -batch -ex 'break hold' -ex 'run recursive' -ex delete \
		-ex 'break pthread_mutex_lock' -ex 'ignore 2 101' -ex continue -ex 'gcore core' ./exe >log 2>&1
	walk core
	assert_field '.threads[0] | [any(.frames[0:2][].function; test("pthread_mutex_lock")), .waits_for] | tojson' '[true,null]'
	assert_field '.deadlocks | length' 0
}

@test "a queue names its lock, and what the holder is doing" {
	hang queue
	assert_field '[.deadlocks, .crash.reason] | tojson' '[[],null]'
	assert_field ".threads[] | select(.tid == $(logged holder)) | .syscall | [.name, .args[2], (.args | length)] | join(\" \")" "read 0x1 3"
	run -0 corewalk core
	assert_line --regexp "^  20 threads wait for the mutex shop::queue_lock, held by $(logged holder) \(in read, from slow_holder\)$"
}

@test "C++'s types are the locks below them, and a missing owner is said to be so" {
	hang types
	assert_wait writer "rwlock shop::prices null"
	assert_wait consumer "condition shop::filled null"
	assert_wait reader "once guard variable for settings()::loaded null"
	run -0 corewalk core
	assert_line "  waits for the rwlock shop::prices, held by readers, which leave no record"
}

@test "a condition has its own address, whatever number lies before it" {
	hang counted
	assert_field '[.threads[].waits_for | select(.kind == "condition").address] | sort | join(" ")' "$(logged condition)"
}

@test "Rust's locks are known by their functions" {
	need rustc
	rustc "$CORES/waits/locks.rs" -o exe
	MALLOC_ARENA_MAX=1 RUST_MIN_STACK=65536 crash ./exe
	walk core
	assert_field '[.threads[1:][].waits_for.kind] | sort | join(" ")' "condition mutex rwlock"
}

@test "a deadlock is the first line of a process that was killed" {
	hang relock
	assert_field '.crash | "\(.kind) \(.reason) \(.origin.function) \(.origin.line)"' \
		"killed deadlock relock $(marked waits/hangs.cc relock)"
	[[ $(field .crash.summary) == "deadlock in relock at hangs.cc:"*"queue_lock, which it holds itself (killed by itself)" ]]
	corewalk --slim slim core >/dev/null
	assert_equal "$(corewalk --json slim | jq .crash)" "$(jq .crash report.json)"
}

@test "the fingerprint of a hang does not depend on where the main thread is" {
	hang relock
	mv report.json first.json
	hang relock-elsewhere
	assert_field .crash.fingerprint "$(jq -r .crash.fingerprint first.json)"
	hang other-relock
	[[ $(field .crash.reason) == deadlock && $(field .crash.fingerprint) != "$(jq -r .crash.fingerprint first.json)" ]]
}

@test "an owner that has exited is the first line too" {
	hang abandoned
	assert_field '[.crash.reason, (.deadlocks | length), .threads[1].waits_for.owner_exited] | join(" ")' "abandoned-lock 0 true"
}

@test "a wait with a time limit, and a futex of the program's own, are no deadlock" {
	hang timed
	assert_field '.threads[1] | [.waits_for.owner == .tid, .waits_for.timed] | join(" ")' "true true"
	assert_field '[.deadlocks, .crash.reason] | tojson' '[[],null]'
	hang own-futex
	assert_wait waiter "futex own_futex()::words null"
	assert_field '[.deadlocks, .crash.reason] | tojson' '[[],null]'
}

has_waiter() {
	for _ in {1..500}; do
		[[ -z $(logged waiter) ]] || return 0
		sleep 0.02
	done
	fail "the program did not start"
}

@test "a timed wait is still known after it has been interrupted" {
	"$BATS_FILE_TMPDIR/hangs" timed stay >log 3>&- &
	pid=$!
	has_waiter
	for _ in 1 2; do
		walk -p "$pid"
		assert_field '.threads[1] | [.waits_for.kind, .waits_for.owner == .tid] | join(" ")' "mutex true"
	done
}

@test "an owner is found from outside its PID namespace" {
	unshare -pf --mount-proc true || skip "PID namespaces are not allowed"
	unshare -pf --mount-proc --kill-child "$BATS_FILE_TMPDIR/hangs" relock stay >log 3>&- &
	pid=$!
	has_waiter
	walk -p "$(pgrep -P "$pid")"
	assert_equal "$(logged waiter)" 2
	assert_field '.deadlocks == [{tids: [.threads[1].tid]}]' true
}

@test "a crash says that another thread was running exit handlers" {
	hang exit
	[[ $(field .crash.summary) == *"thread $(logged leaver) was running exit handlers"* ]]
}
