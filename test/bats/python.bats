#!/usr/bin/env bats
# CPython, without its debug information. PYTHON names another interpreter than Debian's. With QEMU, that is one of
# another architecture, whose files lie under SYSROOT. See mk/runtime-python.mk.

load helpers

export PYTHON=${PYTHON:-/usr/bin/python3} PYTHONDONTWRITEBYTECODE=1
SCRIPTS=$CORES/python

python() {
	${QEMU:+"$QEMU" -L "$SYSROOT"} "$PYTHON" "$@"
}

# die SCRIPT [ARGUMENT...]: leaves ./core and ./truth.json.
die() {
	if [[ ${QEMU:-} ]]; then
		# The filter keeps the emulator's own core small.
		(ulimit -c unlimited && echo 0 >/proc/self/coredump_filter && python -S "$SCRIPTS/$1" "${@:2}") >log 2>&1 || true
		mv qemu_*.core core
	else
		crash "$PYTHON" -S "$SCRIPTS/$1" "${@:2}"
	fi
}

# look [OPTION...] CORE: walks it under a root that has the binaries, but no debug files.
look() {
	walk --no-fold --sysroot "${SYSROOT:-$BATS_FILE_TMPDIR/root}" ${QEMU:+--lib-path "$SYSROOT/usr/lib/python3.$MINOR/lib-dynload"} \
		"$@" "$PYTHON"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	MINOR=$(python -S -c 'import sys; print(sys.version_info.minor)')
	export MINOR
	[[ ${QEMU:-} ]] || build gcc python/extension.c -O1 -shared -fPIC -fno-omit-frame-pointer -o extension.so
	die stacks.py
	copy_binaries
}

# Puts the modules of ./core under that root.
copy_binaries() {
	[[ ! ${QEMU:-} ]] || return 0
	mkdir -p "$BATS_FILE_TMPDIR/root"
	corewalk --json --names-only --modules core | jq -r '.modules[].path // empty' |
		xargs -d '\n' cp -u --parents -t "$BATS_FILE_TMPDIR/root"
}

teardown() {
	[[ ! ${hanging:-} ]] || { kill -KILL "$hanging" && wait "$hanging"; } 2>/dev/null || true
	rm -f core core.*
}

# die_by_extension WAY
die_by_extension() {
	[[ ! ${QEMU:-} ]] || skip "the extension is built for the host"
	cp "$BATS_FILE_TMPDIR/extension.so" .
	die deaths.py "$1"
	walk --no-fold core
}

PLACES='[.frames[] | select(.method == "python") | [.function, .file, .line]]'

assert_threads() {
	assert_field "[.threads[] | [.tid, .name, $PLACES]] | sort | tojson" "$(jq -c .threads "${1:-truth.json}")"
}

# skeleton THREAD: its Python functions, with a bar for each run of native frames.
skeleton() {
	field "[$1"'.frames[] | if .method == "python" then .function else "|" end] | join(" ") | gsub("(\\| )*\\|"; "|")'
}

# assert_task NAME FUNCTION...: its frames in tasks.py stand at the lines with these marks.
assert_task() {
	local name expected=()
	for name in "${@:2}"; do
		expected+=("$name:$(marked python/tasks.py "$name")")
	done
	assert_field "[.tasks[] | select(.name == \"$1\") | .frames[] | select(.file == \"$SCRIPTS/tasks.py\")
		| \"\(.function):\(.line)\"] | join(\" \")" "${expected[*]}"
}

@test "each thread has the name, the functions and the lines that Python gives it" {
	look "$BATS_FILE_TMPDIR/core"
	assert_threads "$BATS_FILE_TMPDIR/truth.json"
	assert_field '[.warnings[] | select(test("Python"))]' '[]'
	assert_field '.crash.origin | "\(.language) \(.function) \(.line)"' "python __init__ $(marked python/stacks.py __init__)"
}

@test "Python frames stand among the native ones in the order of calls" {
	look "$BATS_FILE_TMPDIR/core"
	# Until 3.10 each Python function has a call of the loop of its own. Later, only those that C calls.
	local call=' '
	((MINOR > 10)) || call=' \| '
	assert_regex "$(skeleton '.threads[0]')" "^\\| __init__( \\|)? compare \\| visit${call}values( \\|)? values \\| total$call<module> \\|\$"
	assert_regex "$(skeleton '.threads[] | select(.name == "clerk-é") | ')" "^\\| doze${call}größe \\| 待機 "
	assert_regex "$(field '[.threads[0].frames[].function] | join(" ")')" ' compare .* _*qsort(_r)? .* visit '
	# What follows them is the loop, or a part of it that has no symbol.
	# shellcheck disable=SC2016
	assert_field '[.threads[].frames | . as $all | range(1; length) | select($all[. - 1].method == "python") | $all[.]
		| select(.method != "python" and .function) | .function] | unique | join(" ")' _PyEval_EvalFrameDefault
}

@test "a compressed core and a slim one give the same frames and names" {
	need zstd
	zstd -q -1 "$BATS_FILE_TMPDIR/core" -o core.zst
	look --slim slim core.zst
	assert_threads "$BATS_FILE_TMPDIR/truth.json"
	look slim
	assert_threads "$BATS_FILE_TMPDIR/truth.json"
}

@test "the hook gives them too" {
	[[ ! ${QEMU:-} ]] || skip "the hook takes no --sysroot"
	corewalk-hook --syslog=no --config=/dev/null --dir store signal=11 dumpable=1 <"$BATS_FILE_TMPDIR/core"
	cp "$(find store -name report.json -type f)" report.json
	# It folds the recursion of the third thread.
	local others='map(select(.[1] == "till" or .[1] == "clerk-é"))'
	assert_field "[.threads[] | [.tid, .name, $PLACES]] | sort | $others | tojson" \
		"$(jq -c ".threads | $others" "$BATS_FILE_TMPDIR/truth.json")"
}

@test "--names-only has no Python frames" {
	look --names-only "$BATS_FILE_TMPDIR/core"
	assert_field 'any(.threads[].frames[]; .function == "_PyEval_EvalFrameDefault")' true
	assert_field 'any(.threads[].frames[]; .method == "python")' false
}

@test "asyncio's tasks have their names and chains of awaits, and one that is done is left out" {
	die tasks.py
	copy_binaries
	look --slim slim core
	assert_field "[.tasks[] | select(.name | test(\"^(Task-1|holder|reader)$\") | not) | [.name, $PLACES]] | sort | tojson" \
		"$(jq -c .tasks truth.json)"
	assert_task holder order holder
	assert_task reader order orders reader
	assert_task Task-1 price open_shop
	assert_field '[.tasks[] | select(.state != "pending" or .tid) | [.name, .state, .tid]]' \
		"$(field '[["Task-1", "running", .crash.tid]]')"
	local tasks
	tasks=$(field .tasks)
	look slim
	assert_field .tasks "$tasks"
}

@test "a task that is being cancelled runs, with the coroutines that pass the exception on" {
	die deaths.py cancelled
	copy_binaries
	look core
	assert_field '.tasks[] | select(.name == "server") | [.state, .tid, .frames[].function] | join(" ")' \
		"running $(field .crash.tid) clean_up handle serve"
	if ((MINOR == 9)); then
		assert_warning 'has calls of the interpreter whose Python frames were not found'
	else
		assert_regex "$(skeleton '.threads[0]')" '^\| clean_up \| .* cancelled( \|)? <module> \|$'
	fi
}

@test "variables are as repr shows them" {
	die variables.py
	look --args --locals core
	local frame='.threads[0].frames[] | select(.function == "checkout")' special='del(.cart, .long_list, .long_text)'
	local all="$frame | .args + .locals | map({(.name): .pretty}) | add"
	assert_equal "$(jq -S "$all | $special" report.json)" "$(jq -S ".variables | $special" truth.json)"
	assert_field "[$frame | .args[] | \"\(.type) \(.name)\"] | join(\", \")" \
		'int count, str name, list shared, tuple rest, dict options'
	assert_field "$all | .cart" "Cart(items=[1, 'two'], paid=False)"
	assert_field "$all | .long_list" "[$(seq -s ', ' 0 99), ...]"
	assert_field "$all | .long_text" "'$(printf 'x%.0s' {1..200})'..."
	assert_field '.threads[0].frames[] | select(.function == "<module>") | .locals[] | select(.name == "till") | .pretty' "'open'"
}

@test "a table of lines, variables and a name are whole at their limits, and past them the report says so" {
	local frame='.threads[0].frames[] | select(.file == "vast.py")' limits='[.warnings[] | select(test("limit"))]'
	die limits.py 0
	look --locals core
	assert_field "$frame"' | [.line, (.locals | length), .function == "f" * 16384] | join(" ")' '4098 4096 true'
	assert_field "$limits" '[]'
	rm core*
	die limits.py 1
	look --locals core
	assert_field "$frame"' | [.line, (.locals | length), .function == "f" * 16384 + "..."] | tojson' '[null,4096,true]'
	assert_warning 'has no lines, as its table of them is past the limit of 16 MiB$'
	assert_warning 'variables past the limit of 4096 are left out$'
}

@test "the GIL has its holder and its waiter, and a thread on another lock is no waiter" {
	PYTHON_GIL=1 die gil.py
	look core
	assert_field '[.threads[] | select(.holds == "gil") | .tid] | join(" ")' "$(jq .holder truth.json)"
	assert_field '[.threads[] | select(.waits_for.kind == "gil") | "\(.name) \(.waits_for.owner)"] | join(" ")' \
		"waiter $(jq .holder truth.json)"
}

@test "a live process that hangs between the GIL and a mutex is in a deadlock" {
	[[ ! ${QEMU:-} ]] || skip "the live process is the emulator"
	PYTHON_GIL=1 "$PYTHON" -S "$SCRIPTS/gil.py" hang 3>&- &
	hanging=$!
	for _ in {1..200}; do
		sleep 0.1
		[[ ! -s truth.json ]] || { walk --pid "$hanging" && (($(field '.deadlocks | length'))) && break; }
	done
	assert_field .deadlocks[0].tids "$(field '[.threads[] | select(.name == "MainThread" or .name == "waiter") | .tid] | sort')"
	assert_field ".threads[] | select(.waits_for.kind == \"gil\") | ${PLACES}[0][0]" read_under_mutex
}

@test "a subinterpreter's frames stand within those of the main one" {
	die_by_extension nested
	assert_regex "$(skeleton '.threads[0]')" '^\| guest( \|)? <module> \| nested( \|)? <module> \|$'
	assert_regex "$(field '[.threads[0].frames[].function] | join(" ")')" ' guest .* run_in_subinterpreter .* nested '
	assert_lines python/deaths.py nested
}

@test "Py_FatalError has its literal text, and the script's line as the origin" {
	die_by_extension literal
	assert_field '.crash | "\(.kind) \(.reason): \(.message)"' 'abort fatal-error: the till is shut'
	assert_regex "$(field .crash.summary)" '^fatal Python error .*: the till is shut$'
	assert_field .crash.origin.line "$(marked python/deaths.py literal)"
}

@test "Py_FatalError has a computed text from 3.10 on, and no other before" {
	die deaths.py computed
	look core
	assert_field .crash.reason fatal-error
	assert_field .crash.message "$( ((MINOR < 10)) && echo null || echo 'no price for item 43')"
}

@test "os.abort is no fatal error, and its callers tell fingerprints apart but not signatures" {
	die deaths.py aborted
	look core
	assert_field '.crash | "\(.reason) \(.message) \(.origin.line)"' "null null $(marked python/deaths.py aborted)"
	local signature fingerprint
	signature=$(field .crash.signature) fingerprint=$(field .crash.fingerprint)
	die deaths.py refused
	look core
	assert_field "[.crash.signature == \"$signature\", .crash.fingerprint == \"$fingerprint\"] | join(\" \")" 'true false'
}

@test "Python's frames are all there where the native walk breaks off" {
	die_by_extension lost
	walk --no-fold --unwind=cfi core
	assert_field '.threads[0].complete' false
	assert_threads
}

@test "a damaged code object ends its thread's frames with a warning, and spares the others" {
	die deaths.py damaged
	look core
	assert_warning "^CPython 3\\.$MINOR.*: Python frames may be missing from the frame at 0x"
	assert_field "[.threads[] | $PLACES | map(.[0]) | join(\" \")] | join(\", \")" 'damage damaged <module>, doze'
}

# die_as_version HEXVERSION
die_as_version() {
	((MINOR >= 11)) || skip "it does not state its version"
	[[ ! ${QEMU:-} ]] || skip "the emulator does not pass on /proc/self/mem"
	die deaths.py restate_version "$1"
}

@test "a version that is not known gives the native frames, and a warning with its number" {
	die_as_version 036301f0
	look core
	assert_warning '^CPython 3\.99\.1 .*is not supported'
	assert_field '[.threads[0].complete, any(.threads[].frames[]; .method == "python")] | join(" ")' 'true false'
}

@test "a version whose structures are those of another gives no Python frames, and a warning" {
	die_as_version "$( ((MINOR == 12)) && echo 030b00f0 || echo 030c00f0)"
	look core
	assert_warning '^CPython 3\.1[12]\.0'
	assert_field 'any(.threads[].frames[]; .method == "python")' false
}

@test "a beta is read by its debug information alone" {
	[[ $PYTHON == /usr/bin/python3 ]] || skip "only Debian's has debug information"
	die_as_version "$(printf '03%02x00b1' "$MINOR")"
	look core
	assert_warning "^CPython 3\\.$MINOR\\.0b1 .* needs its debug information"
	walk core
	assert_threads
}

@test "every instruction of a large module has the line that Python gives it" {
	python -S - <<-'END'
		import argparse, dis
		codes = [argparse.__loader__.get_code("argparse")]
		with open("tables", "w") as tables, open("expected", "w") as expected:
		    for code in codes:
		        codes += [inner for inner in code.co_consts if isinstance(inner, type(code))]
		        is_new, size, line = hasattr(code, "co_lines"), len(code.co_code), None
		        starts = {start: line for start, _, line in code.co_lines()} if is_new else dict(dis.findlinestarts(code))
		        print(code.co_firstlineno, size // 2, *(code.co_linetable if is_new else code.co_lnotab).hex(" ").split(), file=tables)
		        for offset in range(0, size, 2):
		            line = starts.get(offset, line)
		            print(line or 0, file=expected)
	END
	(($(wc -l <expected) > 5000))
	"$BUILD/test/tools/python-lines" "$MINOR" <tables | cmp - expected
}
