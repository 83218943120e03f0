#!/usr/bin/env bats
# The text format as people see it, on a terminal and in a file.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc deaths.c -O2 -g -pthread -w -o deaths
	build g++ text/deep_library.cc -O0 -g -pthread -o deep
	crash ./deep
}

DEEP=text/deep_library.cc

# on_terminal COLUMNS ARGUMENT...
on_terminal() {
	run "$ROOT/test/support/on_terminal.py" "$1" corewalk --color=never "${@:2}"
	((status <= 1))
}

@test "on a terminal no line wraps, and the origin is in sight below many frames of a library" {
	for columns in 100 80 50; do
		on_terminal "$columns" "$BATS_FILE_TMPDIR/core"
		assert_equal "$(grep ".\{$((columns + 1))\}" <<<"$output")" ''
		assert_regex "${lines[0]}" "deep_library.cc:$(marked $DEEP audit)"
	done
	on_terminal 100 "$BATS_FILE_TMPDIR/core"
	assert_regex "$(head -n 15 <<<"$output" | grep '^>')" "auditor<...>::audit +at deep_library.cc:$(marked $DEEP audit)\$"
	assert_line --regexp '^  #[0-9]+-[0-9]+  \.\.\. more frames'
}

@test "on a terminal the origin's frame has its arguments and three lines of source, and in a file neither" {
	on_terminal 100 "$BATS_FILE_TMPDIR/core"
	assert_equal "$(grep -cE '^ +[0-9]+  ' <<<"$output")" 3
	assert_line --regexp "^ +$(marked $DEEP audit)  .*copies.insert"
	assert_equal "$(grep -E '^ +arg ' <<<"$output" | awk '{ print $2, $4 }' | xargs)" 'year 2031 entries 0x40'
	run -0 corewalk "$BATS_FILE_TMPDIR/core"
	refute_line --regexp 'copies.insert|^ +arg '
	assert_line --regexp '^> #[0-9]+ .*auditor<std::map<'
}

@test "a thread that only sleeps is one line, unless everything is asked for" {
	run -0 corewalk "$BATS_FILE_TMPDIR/core"
	assert_line --regexp "^Thread [0-9]+: idle in pause, from night_watch at deep_library.cc:$(marked $DEEP night_watch)\$"
	for option in --no-fold --full; do
		on_terminal 100 "$option" "$BATS_FILE_TMPDIR/core"
		refute_line --regexp 'idle in|more frames'
		assert_line --regexp '^  #[0-9]+ .* night_watch '
	done
	assert_line Modules
}

@test "the frames that end the process are one line" {
	crash "$BATS_FILE_TMPDIR/deaths" bad_limit
	run -0 corewalk core
	assert_line -n 3 --regexp '^  #0-[0-9]  \.\.\. [0-9] frames that end the process, from __assert_fail$'
	assert_line -n 4 --regexp '^> #[0-9] .* check '
	run -0 corewalk --no-fold core
	assert_line --regexp '^  #[0-9] .* abort '
}

@test "a process that was killed did not crash" {
	crash "$BATS_FILE_TMPDIR/deaths" killed
	run -0 corewalk core
	assert_line -n 1 --partial 'was killed by SIGSEGV'
	refute_output --partial crashed
}

@test "a long report ends with its cause, and a short one does not" {
	crash "$BATS_FILE_TMPDIR/deaths" thread_overflow
	corewalk --no-fold core >long
	assert_equal "$(tail -n 1 long)" "Cause: $(head -n 1 long)"
	run -0 corewalk core
	refute_line --partial Cause:
}

@test "frames without names get a hint" {
	build gcc chain.c -O2 -s
	crash ./exe
	run -0 corewalk core
	assert_line 'hint: frames in exe have no names; give its debug file with --debug-dir, or try --debuginfod'
	build gcc chain.c -O2
	crash ./exe
	run -0 corewalk core
	refute_line --partial 'hint: frames in exe'
}

@test "--source shows the first frame whose source is there" {
	crash "$BATS_FILE_TMPDIR/deaths" null_string
	walk --source core
	assert_field '.threads[0].frames[0].module' libc.so.6
	assert_field '.crash.source.file' "$CORES/deaths.c"
}

@test "an indirect call has its star" {
	crash "$BATS_FILE_TMPDIR/deaths" poisoned_call
	walk core
	assert_regex "$(field .crash.instruction)" '^(call|jmp)q? \*'
}
