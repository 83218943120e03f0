#!/usr/bin/env bats
# Python's frames among those of Debian's interpreter.

load helpers

setup_file() {
	[[ $(/usr/bin/python3 -V) == 'Python 3.11.'* ]] || skip "/usr/bin/python3 is not CPython 3.11"
	cd "$BATS_FILE_TMPDIR" || return
	crash /usr/bin/python3 "$CORES/threads.py"
	walk core
}

setup() {
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/report.json" .
}

# assert_script THREAD FUNCTION[:MARK]...: the thread's frames in threads.py.
assert_script() {
	local frame expected=()
	for frame in "${@:2}"; do
		expected+=("${frame%:*}:$(marked threads.py "${frame#*:}")")
	done
	assert_field "[.threads[$1].frames[] | select(.file == \"$CORES/threads.py\") | \"\(.function):\(.line)\"] | join(\" \")" \
		"${expected[*]}"
}

@test "each thread has its Python functions and lines, in order" {
	assert_script 0 peek values:innermost values total '<module>'
	assert_script 1 doze größe 待機
}

@test "Python frames stand before the call of the loop that runs them, with its pc and module" {
	assert_field '[.threads[1].frames[] | select(.method == "python" or .function == "builtin_sorted"
		or .function == "_PyEval_EvalFrameDefault") | .function][:6] | join(" ")' \
		'doze größe _PyEval_EvalFrameDefault builtin_sorted 待機 _PyEval_EvalFrameDefault'
	# shellcheck disable=SC2016
	assert_field '.threads[1].frames | (map(select(.function == "_PyEval_EvalFrameDefault"))[0] | [.pc, .module]) as $loop
		| map(select(.method == "python"))[0] | [.pc, .module] == $loop' true
}

@test "--names-only has no Python frames" {
	walk --names-only "$BATS_FILE_TMPDIR/core"
	assert_field 'any(.threads[].frames[]; .function == "_PyEval_EvalFrameDefault")' true
	assert_field 'any(.threads[].frames[]; .method == "python")' false
}

@test "without the interpreter's debug information, a warning says what to install" {
	mkdir root
	walk --sysroot root --lib-path "/usr/lib/$(gcc -print-multiarch)" --lib-path /usr/lib/python3.11/lib-dynload \
		"$BATS_FILE_TMPDIR/core" /usr/bin/python3
	assert_warning 'Python frames need the debug information of python3'
	assert_field 'any(.threads[].frames[]; .method == "python")' false
}

@test "every instruction of a large module has the line that Python gives it" {
	/usr/bin/python3 - <<-'END'
		import argparse
		codes = [argparse.__loader__.get_code("argparse")]
		with open("tables", "w") as tables, open("expected", "w") as expected:
		    for code in codes:
		        codes += [inner for inner in code.co_consts if isinstance(inner, type(code))]
		        print(code.co_firstlineno, len(code.co_code) // 2, code.co_linetable.hex(" "), file=tables)
		        expected.writelines(f"{line or 0}\n" for line, *_ in code.co_positions())
	END
	(($(wc -l <expected) > 10000))
	"$BUILD/test/tools/python-lines" <tables | cmp - expected
}
