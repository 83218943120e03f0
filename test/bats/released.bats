#!/usr/bin/env bats
# What a released version wrote is still read whole. test/cores/released/make-files stores such files.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" && tar --no-same-owner -xf "$CORES/released/faa8e48.tar.xz" && mv report.json old.json
}

# assert_holds OLD FILTER: every value of the old report's part is in the new one's, at the same place.
assert_holds() {
	assert_equal "$(jq -c --slurpfile new report.json "(\$new[0] | $2) as \$now | $2 | . as \$old
		| [paths(scalars) | select(. as \$path | (\$old | getpath(\$path)) != (\$now | getpath(\$path)))]" "$1")" '[]'
}

@test "the stored report is valid under today's schema" {
	"$ROOT/test/support/validate.py" "$ROOT/report/corewalk.schema.json" old.json
	"$ROOT/test/support/validate.py" "$ROOT/report/corewalk.schema.json" store/*/report.json
}

@test "the same core gives the same report and signature, but for added members" {
	walk --args core exe
	assert_functions 'store count'
	assert_holds old.json 'del(.crash.summary)'
}

@test "the slim core gives the report of the whole one" {
	walk --args slim exe
	assert_holds old.json '{crash: (.crash | del(.summary)), threads, modules, warnings}'
}

@test "the hook's settings are understood, and its folder is read and counted" {
	old=$(echo store/*)
	walk "$old/core.zst" exe
	assert_holds old.json '[.crash.signature, (.threads[].frames[] | del(.args))]'
	# The program is no longer where it ran, so today's crash has another signature.
	new=$(corewalk-hook --syslog=no --config=/dev/null --dir other signal=11 dumpable=1 <core)
	mv "$old" "${old%.*}.${new##*.}"
	old=$(echo store/*)
	new=$(corewalk-hook --syslog=no --config=hook.conf --dir store --cores-per-signature=1 signal=11 dumpable=1 <core 2>errors)
	assert_regex "$(cat errors)" '^corewalk-hook: store: see [^:]*: there are enough [^:]*; 2 crashes have had this signature$'
	[[ -e $old/core.zst && -e $new/report.json && ! -e $new/core.zst ]]
}

@test "corewalk-group merges its old rows with old and new reports" {
	walk core exe
	corewalk-group --json groups.json old.json report.json >merged.json
	assert_equal "$(jq -c '[.signature, .count, .kind, .function]' merged.json)" \
		"$(jq -c '[.signature, 3, .kind, .function]' groups.json)"
}
