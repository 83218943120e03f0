#!/usr/bin/env bats
# Several cores in one command, and --timeout.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc chain.c -O2 -g -o chain
	crash ./chain
	mv core chain.dump
	build gcc deaths.c -O2 -g -pthread -w -o deaths
	crash ./deaths give_up
	zstd -q core -o deaths.zst
	crash ./deaths thread_overflow
}

setup() {
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/{chain,chain.dump,deaths.zst} .
}

on_one_processor() {
	taskset -cp "$(taskset -cp $BASHPID | sed 's/.*[ ,-]//')" $BASHPID >/dev/null
}

@test "each core gives the report that it gives alone, in the order of the operands" {
	# On one processor there are two workers, and these are more cores than they take.
	for _ in {1..110}; do cores+=(deaths.zst chain.dump); done
	(ulimit -n 32 && on_one_processor && corewalk --json "${cores[@]}") >all
	corewalk --json deaths.zst >pair
	corewalk --json chain.dump >>pair
	for _ in {1..110}; do cat pair; done | cmp - all
}

@test "a program among the operands is the executable, also beside a single core" {
	for operands in 'chain.dump chain' 'chain chain.dump' 'chain.dump chain chain.dump'; do
		# shellcheck disable=SC2086
		corewalk --json $operands >reports
		assert_equal "$(jq -r '.modules[0].file' reports | sort -u)" chain
		assert_equal "$(grep -c '' reports)" "$(grep -o dump <<<"$operands" | grep -c '')"
	done
}

@test "a folder gives its cores by name, and a bad one stops no other" {
	mkdir -p store/inner empty
	cp chain.dump store/a10
	cp deaths.zst store/a9
	: >store/core.1
	cp chain.dump store/inner/x
	echo notes >store/notes.txt
	cp chain store
	run -2 --separate-stderr corewalk --json store empty
	assert_equal "$(jq -r .core.path <<<"$output" | xargs)" 'store/a9 store/a10 store/inner/x'
	assert_regex "${stderr:-}" '^corewalk: store/core.1: the file is empty.*corewalk: empty: a directory'
}

@test "in text each report has its core's name, and the exit status is the worst" {
	run -0 corewalk chain.dump deaths.zst
	assert_line -n 0 '==> chain.dump <=='
	assert_line '==> deaths.zst <=='
	run -1 corewalk -n 1 chain.dump deaths.zst
	run -64 corewalk --slim small chain.dump deaths.zst
}

@test "a worker that is killed costs only the core that it had" {
	mkfifo pipe
	"$BUILD/corewalk" --json chain.dump pipe deaths.zst chain.dump >reports 2>errors 3>&- &
	local parent=$! worker status=0
	exec 5>pipe
	head -c 100000 chain.dump >&5 # more than a pipe holds, so the worker has it open by now
	for worker in $(<"/proc/$parent/task/$parent/children"); do
		[[ -z $(find "/proc/$worker/fd" -lname "$PWD/pipe") ]] || kill -KILL "$worker"
	done
	wait $parent || status=$?
	assert_equal $status 2
	assert_equal "$(<errors)" 'corewalk: pipe: Killed'
	assert_equal "$(jq -r .core.path reports | xargs)" 'chain.dump deaths.zst chain.dump'
}

@test "--timeout starts anew for each core of a worker" {
	mkfifo first second
	(on_one_processor && corewalk --json --timeout 3 first second chain.dump chain.dump) >reports 2>errors || true
	assert_equal "$(grep -c 'the time is up' errors)" 2
	corewalk --json chain.dump chain.dump | cmp - reports
}

@test "--timeout ends a pipe that stalls, and reports what came" {
	mkfifo pipe
	exec 5<>pipe
	head -c -4096 chain.dump >&5 3>&- &
	walk --timeout 1 - chain <pipe
	assert_warning 'truncated.*--timeout'
	assert_field '.threads[0].frames[0].function' store
}

@test "--timeout ends the wait for a pipe that nobody writes" {
	mkfifo pipe
	run -2 corewalk --timeout 0.1 pipe
	assert_output --partial 'the time is up (--timeout)'
}

@test "past --timeout, a deep stack is cut and says why" {
	walk --timeout 0.000001 "$BATS_FILE_TMPDIR/core"
	assert_equal "$status" 1
	assert_field '.threads[0].end' 'the time is up (--timeout)'
	assert_warning 'the time is up'
}

@test "-h is --help, and a wrong -t lists the threads" {
	assert_equal "$(corewalk -h)" "$(corewalk --help)"
	walk chain.dump
	run -2 corewalk -t 1 chain.dump
	assert_output --partial "no thread 1; it has $(field .crash.tid)"
}
