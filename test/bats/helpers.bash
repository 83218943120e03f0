# shellcheck shell=bash
# What every test file loads. Each test runs in an empty folder of its own.

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
CORES=$ROOT/test/cores
BUILD=$(cd "$ROOT" && realpath -m "${BUILD:-build}")
PATH=$BUILD:$PATH
export DEBUGINFOD_URLS='' XDG_CACHE_HOME=$BATS_RUN_TMPDIR/cache
unset NO_COLOR

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Every report that `walk` saw in this file must be valid under the schema, which must list all of its members.
teardown_file() {
	[[ ! -e $BATS_FILE_TMPDIR/reports ]] ||
		"$ROOT/test/support/validate.py" --strict "$ROOT/report/corewalk.schema.json" "$BATS_FILE_TMPDIR/reports"
}

# build COMPILER SOURCE [FLAG...]: compiles test/cores/SOURCE into ./exe, unless -o names another file.
build() {
	local output=(-o exe)
	[[ " $* " != *" -o "* ]] || output=()
	"$1" -D_GNU_SOURCE -I"$CORES" "$CORES/$2" "${@:3}" "${output[@]}"
}

# crash PROGRAM [ARGUMENT...]: leaves ./core, and the program's output in ./log.
crash() {
	"$CORES/crash" "$@"
}

# overwrite FILE OFFSET BYTES: the bytes are written as for printf.
overwrite() {
	printf %b "$3" | dd of="$1" bs=1 seek=$(($2)) conv=notrunc status=none
}

# need COMMAND...: skips the test where this release of Debian has no package for one of them.
need() {
	local command
	for command; do
		command -v "$command" >/dev/null || skip "$command is not installed"
	done
}

need_kernel_cores() {
	"$CORES/crash" --kernel || skip "core_pattern sends the kernel's cores elsewhere"
}

# walk ARGUMENT...: runs `corewalk --json`, which must give a report. Leaves ./report.json and sets status.
walk() {
	status=0
	corewalk --json "$@" >report.json || status=$?
	((status <= 1)) || fail "corewalk $* ended with status $status"
	cat report.json >>"$BATS_FILE_TMPDIR/reports"
}

# field FILTER: what jq makes of the report.
field() {
	jq -r "$1" report.json
}

assert_field() {
	assert_equal "$(field "$1")" "$2"
}

assert_warning() {
	field '.warnings[]' | grep -qE -- "$1" || fail "no warning matches '$1': $(field .warnings)"
}

# functions [THREAD]: the functions of a thread (the first unless a jq path is given) that are in ./exe or in the
# modules that OWN matches, innermost first, without the C library's start-up code. An inlined one ends with ^.
functions() {
	jq -r --arg own "^(${OWN:-exe})\$" "[${1:-.threads[0]}"'.frames[] | select(.module // "" | test($own))
		| (.function // "?") + (if .inlined then "^" else "" end)
		| select(test("^(_start|__libc_start.*)$") | not)] | join(" ")' report.json
}

assert_functions() {
	assert_equal "$(functions "${2:-}")" "$1"
}

# marked SOURCE NAME: the number of the line in test/cores/SOURCE that a comment marks with @NAME.
marked() {
	grep -nE "@$2( |\$)" "$CORES/$1" | cut -d: -f1
}

# assert_lines SOURCE FUNCTION...: in the first thread, each function stands at the line that is marked with its name.
assert_lines() {
	local name
	for name in "${@:2}"; do
		assert_field "first(.threads[0].frames[] | select(.function == \"$name\")) | \"\(.file | split(\"/\")[-1]):\(.line)\"" \
			"${1##*/}:$(marked "$1" "$name")"
	done
}

# logged KEY: the values of the lines "KEY VALUE" that the program printed.
logged() {
	sed -n "s/^$1 //p" log | paste -sd ' '
}
