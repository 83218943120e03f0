# shellcheck shell=bash
# For the tests of causes.

# dies KIND FUNCTION ARGUMENT...: crashes ./exe, or PROGRAM.
dies() {
	crash "${PROGRAM:-./exe}" "${@:3}"
	walk core
	assert_field '.crash | "\(.kind) \(.function)"' "$1 $2"
}

assert_summary() {
	assert_regex "$(field .crash.summary)" "$1"
}

# assert_origin SOURCE FUNCTION: the origin is the line that is marked with the function's name.
assert_origin() {
	assert_field '.crash.origin | "\(.function):\(.line)"' "$2:$(marked "$1" "$2")"
}
