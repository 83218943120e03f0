#!/usr/bin/env bats
# The rules that Apport, satyr, ClusterFuzz and Sentry's Relay hold our formats to: see docs/formats.md.

load helpers

MIB=1048576

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build g++ text/exports.cc -g -O0 -pthread
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/exe" .
}

@test "gdb: a lambda's name has no brace or hash, at which satyr would stop" {
	crash ./exe lambda
	run -0 corewalk --format=gdb -t crashed core
	assert_line --regexp '^#0  0x[0-9a-f]+ in main::<lambda\(int\)>::operator\(\) \(\) at '
	refute_line --regexp '^#.*[{}#]'
}

@test "gdb: an abort has the names by which Apport finds the program's frames, and ends at main" {
	crash ./exe abort
	run -0 corewalk --format=gdb -t crashed core
	assert_line 'Program received signal SIGABRT, Aborted.'
	assert_equal "$(sed -n '/ __GI_abort /,$s/.* in \([^ ]*\) .*/\1/p' <<<"$output" | xargs)" '__GI_abort give_up main'
}

@test "abrt: names are those of the binaries' own symbols, whatever debug files there are" {
	crash ./exe abort
	corewalk --format=abrt core >out
	libc=$(jq -r '.stacktrace[0].frames[0].file_name' out)
	for name in $(jq -r --arg libc "$libc" '.stacktrace[0].frames[] | select(.file_name == $libc).function_name // empty' out); do
		assert grep -qE " $name(@|\$)" <(nm -D "$libc")
	done
	assert_equal "$(jq -r '[.stacktrace[0].frames[].function_name // empty][-3:] | join(" ")' out)" 'abort give_up() main'
}

@test "a stack overflow: abrt keeps the outermost 256 frames, and Sentry's event both ends and the place of the cut" {
	ulimit -S -s 4096
	crash ./exe overflow
	corewalk --format=abrt core >out
	assert_equal "$(jq -c '.stacktrace[0].frames | [length, .[0].function_name, any(.function_name == "main")]' out)" '[256,"recurse(int)",true]'
	corewalk --format=sentry core >out
	assert [ "$(wc -c <out)" -lt $MIB ]
	walk --no-fold core
	assert_equal "$(jq -c '.exception.values[0].stacktrace | [(.frames | .[0].function, .[-1].function),
		(.frames | length) + .frames_omitted[1] - .frames_omitted[0]]' out)" \
		"[\"_start\",\"recurse\",$(field '[.threads[0].frames[] | select((.inlined or .method == "tail-call") | not)] | length')]"
}

@test "sentry: 1,500 threads with different stacks fit, and each is there with its cut marked" {
	crash ./exe null 1500
	corewalk --format=sentry core >out
	assert [ "$(wc -c <out)" -lt $MIB ]
	assert_equal "$(jq -c '[(.threads.values | length), ([.threads.values[].stacktrace.frames_omitted // empty] | length)]' out)" '[1501,1500]'
	assert_equal "$(jq -r '.exception.values[0].stacktrace.frames[-1].function' out)" shown_as_markup
}

@test "sentry: a stack without a signal frame has raw addresses, and the event names the system" {
	crash ./exe null
	corewalk --format=sentry core >out
	walk core
	assert_equal "$(jq -c '.exception.values[0].stacktrace | [.instruction_addr_adjustment, .frames[-2].instruction_addr]' out)" \
		"[\"all_but_first\",\"$(field '.threads[0].frames[1].pc')\"]"
	assert_equal "$(jq -r '.contexts | "\(.os.name) \(.device.arch)"' out)" "Linux $(uname -m | sed s/aarch64/arm64/)"
}
