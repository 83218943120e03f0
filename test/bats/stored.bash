# shellcheck shell=bash
# What the tests of the stored cores of other architectures share.

# unpack_stored FOLDER NAMES [SOURCE...]: unpacks each test/cores/FOLDER/NAME.tar.xz for the whole test file. DEFINED then
# matches the functions of the common sources and of these: each is marked NOINLINE or ALWAYS_INLINE, but for main.
unpack_stored() {
	local name
	for name in $2; do
		mkdir "$BATS_FILE_TMPDIR/$name"
		tar -xf "$CORES/$1/$name.tar.xz" -C "$BATS_FILE_TMPDIR/$name"
	done
	DEFINED="main|$(cd "$CORES" && sed -nE 's/.*INLINE .*[ *](\w+)\(.*\)$/\1/p' foreign/{crashes,pointers}.c "${@:3}" | paste -sd'|')"
	export DEFINED
}

# walk_stored NAME WAY [OPTION...]
walk_stored() {
	echo "$1 $2"
	walk "${@:3}" "$BATS_FILE_TMPDIR/$1/$2.core" "$BATS_FILE_TMPDIR/$1/exe"
}

# assert_stacks STACKS [CAUSE]: the program's own functions in each thread, all complete; the kind and whom it blames.
assert_stacks() {
	assert_field "[.threads[] | [.frames[].function // empty | select(test(\"^($DEFINED)\$\"))] | join(\" \")] | join(\", \")" "$1"
	# shellcheck disable=SC2154 # walk sets it
	assert_equal "$status" 0
	[[ -z ${2:-} ]] || assert_field '"\(.crash.kind) \(.crash.function)"' "$2"
}
