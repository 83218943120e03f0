#!/usr/bin/env bats
# --pid, on processes that the tests start.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" && build gcc live/alive.c -O0 -g -pthread
}

teardown() {
	[[ ! ${pid:-} ]] || kill -KILL "$pid" ${tracer:+"$tracer"} 2>/dev/null || true
	wait 2>/dev/null || true
}

await() {
	local end=$((SECONDS + 20))
	until "$@"; do
		((SECONDS < end)) || fail "gave up waiting for: $*"
		sleep 0.01
	done
}

# states: the distinct states and tracers of the process's threads.
states() {
	cat /proc/"$pid"/task/*/status 2>/dev/null | awk '/^(State|TracerPid):/ { print $2 }' | LC_ALL=C sort -u | paste -sd ' '
}

has_states() {
	[[ $(states) == "$1" ]]
}

start() {
	"$BATS_FILE_TMPDIR/exe" "$@" >log 3>&- &
	pid=$!
	await grep -q ready log
}

@test "a live process gives its true stacks and its threads' names, and goes on" {
	start idle
	await has_states '0 S'
	walk --pid "$pid"
	assert_equal "$status" 0
	assert_field '[.crash.kind, .process.pid, .process.command_line] | join(" ")' "snapshot $pid $BATS_FILE_TMPDIR/exe idle"
	assert_field '[.threads[].name] | join(" ")' 'exe clerk clerk'
	assert_functions 'doze main'
	assert_functions 'doze clerk' '.threads[2]'
	await has_states '0 S'
}

@test "threads may start and end all the time" {
	start churn
	for _ in {1..30}; do
		walk -p "$pid"
		assert_functions 'doze main'
		assert_field '[.threads[] | select(.complete and any(.frames[]; .function == "dispatcher"))] | length' 3
	done
	kill -0 "$pid"
}

@test "a process whose main thread has ended is read through another" {
	start headless
	await has_states '0 S Z'
	walk -p "$pid"
	assert_field '.threads | length' 2
	assert_functions 'doze clerk'
}

@test "a thread that cannot be stopped costs only its own stack" {
	start stuck
	walk -p "$pid"
	assert_equal "$status" 1
	assert_functions 'doze main'
	assert_field '.threads[1] | "\(.frames | length) \(.end)"' '0 the thread could not be stopped: it sleeps in the kernel'
	await has_states '0 D S'
}

@test "the process goes on when corewalk is killed while it is stopped" {
	start stuck
	corewalk -p "$pid" >/dev/null 3>&- &
	# It waits for the thread that cannot be stopped, with the other one stopped.
	until grep -q '^State:.t' "/proc/$pid/status"; do kill -0 $!; done
	kill -KILL $!
	await has_states '0 D S'
}

@test "no signal is lost, whether corewalk ends or is killed" {
	start alone
	(for _ in {1..20000}; do kill -RTMIN "$pid"; done) 3>&- &
	local sender=$! delay=0
	while kill -0 $sender 2>/dev/null; do
		timeout -s KILL "0.00$((delay++ % 9 + 1))" corewalk --names-only -p "$pid" >/dev/null || true
	done 2>/dev/null
	await has_states '0 S'
	kill -RTMIN+1 "$pid"
	await grep -q signals log
	assert_equal "$(logged signals)" 20000
}

@test "a process that job control has stopped stays so" {
	start idle
	kill -STOP "$pid"
	await has_states '0 T'
	walk -p "$pid"
	assert_functions 'doze main'
	await has_states '0 T'
}

@test "memory beyond the stacks is read too" {
	start far-mutex
	await has_states '0 S'
	walk -p "$pid"
	assert_field '.deadlocks == [{tids: [.threads[1].tid]}]' true
}

@test "--slim saves a live process as a core, which gdb reads too" {
	start idle
	await has_states '0 S'
	walk -p "$pid" --slim saved --args
	live=$(field '[.process.pid, .crash, .threads[].frames]')
	walk saved --args
	assert_field '[.process.pid, .crash, .threads[].frames]' "$live"
	run gdb -nx -q -batch -ex 'thread apply all bt' "$BATS_FILE_TMPDIR/exe" saved
	assert_equal "$(grep -c ' in clerk ' <<<"$output")" 2
}

@test "a refusal names its cause" {
	run -2 corewalk -p 2147483647
	assert_output 'corewalk: /proc/2147483647: no such process'
	run -64 corewalk -p 1 -c core
	start idle
	gdb -nx -q -batch -p "$pid" -ex 'python import time; time.sleep(60)' >/dev/null 2>&1 3>&- &
	tracer=$!
	await has_states "$tracer t"
	run -2 corewalk -p "$pid"
	assert_output --partial "another tracer, process $tracer,"
}
