# shellcheck shell=bash
# For the tests of --print.

# ask_logged AT_LEAST ARGUMENT...: a report with each expression that the program logged.
ask_logged() {
	local options
	sed -n 's/^ask //p' log >expected
	mapfile -t options < <(sed 's/\t.*//; s/^/--print=/' expected)
	((${#options[@]} >= $1)) || fail "only ${#options[@]} expressions were logged"
	walk "${options[@]}" "${@:2}"
}

# assert_asked AT_LEAST ARGUMENT...: each of them has the value that the program logged.
assert_asked() {
	ask_logged "$@"
	field '.values[] | "\(.expression)\t\(.pretty // "ERROR: \(.error)")"' | diff expected - || fail "values differ"
}

# build_globals COMPILER [FLAG...]: test/cores/values/globals.c with its two libraries.
build_globals() {
	build "$1" values/library.c -g "${@:2}" -shared -fPIC -o liblibrary.so
	build "$1" values/plugin.c -g "${@:2}" -shared -fPIC -o plugin.so
	build "$1" values/globals.c -g "${@:2}" -pthread -L. -llibrary -Wl,-rpath,"$PWD"
}

# answer EXPRESSION [ARGUMENT...]: its value in ./core, or its error.
answer() {
	walk -P "$1" "${@:2}" core
	field '.values[0] | .pretty // "\(.error_offset): \(.error)"'
}
