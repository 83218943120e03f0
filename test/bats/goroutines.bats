#!/usr/bin/env bats
# Goroutines and Go's ways to die, in a stripped program, against what the runtime itself printed.

load helpers
load go

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	CGO_ENABLED=0 go_build "$CORES/go/office.go"
}

assert_same_goroutines() {
	run -0 "$ROOT/test/support/compare_goroutines.py" log report.json
	((output >= 25)) || fail "only $output goroutines were compared"
	assert_field '[.warnings[] | select(test("Go"))]' '[]'
}

# assert_death WAY KIND REASON: and the origin is the line that is marked with the way.
assert_death() {
	assert_field '.crash | "\(.kind) \(.reason) \(.origin.language) \(.origin.line)"' "$2 $3 go $(marked go/office.go "$1")"
}

# waits FUNCTION: what the goroutines in it wait for.
waits() {
	field "[.tasks[] | select(any(.frames[]; .function == \"$1\")) | .waits_for | \"\(.kind) \(.address)\"] | unique[]"
}

@test "every goroutine has the state, the frames and the creator of Go's own traceback" {
	die newborn
	assert_same_goroutines
	assert_field '.tasks[] | select(.state == "running") | "\(.id) \(.tid) \(.complete)"' "1 $(field '.threads[0].tid') true"
	# It has not begun, unless the runtime preempted main just then.
	! grep -q '^too early' log || return 0
	assert_field '[.tasks[] | select(.frames[0].function == "main.latecomer") | .state] | join(" ")' runnable
}

@test "so has a position-independent program that was built with -trimpath" {
	[[ ! ${GOARCH:-} && ! ${GO:-} ]] || skip "this compiles the runtime again"
	cp "$CORES/go/office.go" .
	CGO_ENABLED=0 go_build -buildmode=pie -trimpath office.go
	die library
	assert_same_goroutines
	assert_death library abort panic
}

@test "a panic has the text that Go printed, and its origin in the program" {
	for way in text error index code remark receipt library survived; do
		die $way
		assert_death $way abort panic
		assert_field .crash.message "$(sed -n 's/^panic: //p' log)"
		assert_field .crash.function main.die
	done
}

@test "a panic within a panic tells both, the latest first" {
	die nested
	assert_death nested abort panic
	assert_field .crash.message 'second, after the recovered panic: first'
	die again
	assert_death again abort panic
	assert_regex "$(field .crash.message)" '^once more(, after the recovered panic: once more)?$'
}

@test "a nil pointer is the fault behind its panic" {
	die nil
	assert_death nil null-dereference panic
	assert_field '.crash | "\(.original_signal) \(.address)"' 'SIGSEGV 0x0'
	assert_field .crash.message "$(sed -n 's/^panic: //p' log)"
}

@test "a fatal error, a stack overflow and a deadlock are told apart" {
	die unlock
	assert_death unlock abort fatal-error
	assert_field .crash.message "$(sed -n 's/^fatal error: //p' log)"
	die overflow
	assert_field '.crash | "\(.kind) \(.function) \(.message)"' 'stack-overflow main.descend stack overflow'
	die stuck
	assert_death stuck abort deadlock
	assert_field '.crash | "\(.function) \(.message)"' "null $(sed -n 's/^fatal error: //p' log)"
}

@test "a signal from outside is no abort, though the runtime ends with one" {
	[[ ! ${QEMU:-} ]] || skip "the emulator does not record who sent it"
	need_kernel_cores
	cp "$BATS_FILE_TMPDIR/exe" .
	for signal in QUIT ABRT; do
		rm -f core* log
		(ulimit -c unlimited && exec env --default-signal ./exe idle >log 2>&1 3>&-) &
		until grep -qs '^ready' log; do sleep 0.02; done
		kill -$signal $!
		wait $! || true
		walk core* exe
		assert_field '.crash | "\(.kind) \(.reason) \(.sender_pid)"' "killed null $BASHPID"
	done
}

@test "goroutines say which channel or lock they wait for" {
	die text
	assert_equal "$(waits main.clerk)" "channel $(logged orders)"
	assert_field 'first(.tasks[] | select(.state == "chan send")).waits_for.remark' 'which holds 3 of 3'
	if grep -q '\[semacquire' log; then
		assert_equal "$(waits main.auditor)" "$(printf 'semaphore 0x%x' $(($(logged ledger) + 4)))"
	else
		assert_equal "$(waits main.auditor), $(waits main.reader)" "mutex $(logged ledger), rwlock $(logged archive)"
	fi
}

@test "text shows equal goroutines once and the program's own first, and --no-tasks shows none" {
	go_crash text
	corewalk core exe >text
	assert_equal "$(grep -c 'main\.clerk' text)" 1
	assert_regex "$(<text)" '\(20 with the same stack\): chan receive.  20 wait for the channel at .*main\.switchboard.*force gc'
	assert_equal "$(corewalk --no-fold core exe | grep -c 'main\.clerk')" 20
	walk core exe
	crash=$(field .crash)
	walk --no-tasks core exe
	assert_field .tasks '[]'
	assert_field .crash "$crash"
}

@test "--args gives the first goroutine with each stack its variables, and with --no-fold every one" {
	CGO_ENABLED=0 "${GO:-go}" build -gcflags='-N -l' -o exe "$CORES/go/office.go"
	go_crash text
	local desks='[.tasks[].frames[] | select(.function == "main.clerk") | .args[]? | select(.name == "desk").value] | sort | join(" ")'
	walk --args core exe
	assert_regex "$(field "$desks")" '^\{7, [0-9]+\}$'
	walk --args --no-fold core exe
	assert_field "$desks" "$(seq -f '{7, %g}' 0 19 | LC_ALL=C sort | paste -sd ' ')"
}

@test "a compressed core and a slim one give the same goroutines and cause" {
	go_crash nil
	walk core exe
	whole=$(field '[.crash, .tasks]')
	zstd -q1 core
	corewalk --slim slim core exe >/dev/null
	for core in core.zst slim; do
		walk $core exe
		assert_field '[.crash, .tasks]' "$whole"
	done
}

# replace FILE OLD NEW: texts of one length.
replace() {
	python3 -c 'import pathlib, sys
path, old, new = pathlib.Path(sys.argv[1]), *map(str.encode, sys.argv[2:])
path.write_bytes(path.read_bytes().replace(old, new))' "$@"
}

@test "a runtime with other fields gives the threads, no goroutines, and a warning with its version" {
	version=$("${GO:-go}" env GOVERSION)
	cp "$BATS_FILE_TMPDIR/exe" .
	replace exe atomicstatus atomicstatux
	die text
	assert_field .tasks '[]'
	assert_field .crash.function main.die
	assert_warning "Go ${version#go}: its runtime has no field atomicstatus"
}

@test "a version that is newer than those tested is named in a warning" {
	version=$("${GO:-go}" env GOVERSION)
	cp "$BATS_FILE_TMPDIR/exe" .
	replace exe "$version" "go1.99${version:6}"
	die text
	assert_warning 'Go 1\.99.*newer'
	assert_field .crash.function main.die
}
