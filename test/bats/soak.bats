#!/usr/bin/env bats
# The program behind `make soak`, on a few of its samples.

load helpers

setup_file() {
	"$ROOT/test/soak/make-inputs" "$BATS_FILE_TMPDIR/inputs" arm
	rm -r "$BATS_FILE_TMPDIR"/inputs/arm-{chain,pointers,assert}
}

teardown() {
	[[ ! ${pid:-} ]] || kill -KILL "$pid" 2>/dev/null || true
}

soak() {
	"$BUILD/test/soak/soak" "$BATS_FILE_TMPDIR/inputs" "$@"
}

@test "a short soak finds nothing, and goes on where it stopped" {
	run -0 soak run seed 40 0
	assert_output "40 inputs from 2 samples, 0 findings"
	run -0 soak run seed 40 0
	assert_output "40 inputs from 2 samples, 0 findings"
	run -0 soak run seed 60 0
	assert_equal "$(awk '{ sum += $2 } END { print sum }' run/counts)" 60
}

@test "a worker's death is a finding that can be replayed, and the soak goes on" {
	"$BUILD/test/soak/soak" "$BATS_FILE_TMPDIR/inputs" run seed 1000000 100 >output 3>&- &
	pid=$!
	until grep -q : output; do
		kill -0 "$pid"
		sleep 0.2
		kill -KILL "$(grep -ls "^PPid:.$pid\$" /proc/[0-9]*/status | cut -d/ -f3)" 2>/dev/null || true
		sleep 0.2
	done
	kill -TERM "$pid"
	wait "$pid" || status=$?
	pid=
	assert_equal "$status" 1
	finding=$(sed -n '1s/: Killed$//p' output)
	run -0 soak "$finding"
	assert_line --regexp '^(a good report|refused)$'
}

@test "a replay makes the damage that its file states" {
	printf '%s\n' arm-nested 'variant 1' >finding
	run -0 soak finding
	assert_output "a good report"
	echo 'set 0 1 65' >>finding
	run -0 soak finding
	assert_output $'core: changed at 0x1\nrefused'
	echo 'cut 99 0' >>finding
	run -2 soak finding
}
