#!/usr/bin/env bats
# Rust's ways to die, against what the standard library itself printed. RUSTC names another compiler.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	command -v "${RUSTC:-rustc}" >/dev/null || return 0
	compile() { "${RUSTC:-rustc}" --edition 2021 "$CORES/rust/deaths.rs" "$@"; }
	compile -g -C panic=abort -o debug
	compile -O -C panic=abort -C symbol-mangling-version=v0 -o symbols
	compile -g -C opt-level=1 -o unwinding
	strip -g symbols
	strip -o stripped symbols
}

setup() {
	need "${RUSTC:-rustc}"
	cd "$BATS_TEST_TMPDIR" || return
}

# die BUILD WAY
die() {
	cp "$BATS_FILE_TMPDIR/$1" exe
	MALLOC_ARENA_MAX=1 crash ./exe "$2"
	walk core exe
}

# assert_panic WAY: the text is one that the program printed, and the origin is the line that is marked with the way.
assert_panic() {
	assert_field '.crash | "\(.reason) \(.origin.language) \(.origin.file | split("/")[-1]):\(.origin.line)"' \
		"panic rust deaths.rs:$(marked rust/deaths.rs "$1")"
	local message
	message=$(field .crash.message)
	grep -qxF "$message" log || grep -qF "panicked at '$message', " log || fail "'$message' is not in: $(<log)"
	assert_field .warnings '[]'
}

@test "a panic has its text and its line, with debug information, with symbols alone and stripped" {
	for build in debug symbols stripped; do
		for way in literal format unwrap expect index; do
			die $build $way
			assert_panic $way
			[[ $build == stripped ]] || assert_field '.crash | "\(.function) \(.origin.function)"' 'deaths::die deaths::die'
		done
	done
}

@test "so has one in a program that was optimized as a whole, from a compressed core" {
	"${RUSTC:-rustc}" --edition 2021 -C lto=fat -C opt-level=z -C panic=abort -C strip=symbols "$CORES/rust/deaths.rs" -o exe
	for way in literal format; do
		MALLOC_ARENA_MAX=1 crash ./exe $way
		zstd -qf1 core
		walk core.zst exe
		assert_panic $way
	done
}

@test "a function that tracks its caller puts the origin there" {
	die debug tracked
	assert_panic tracked
	assert_field .crash.origin.function deaths::die
}

@test "a payload that is no text gives a line and no message" {
	die stripped other
	assert_field '.crash | "\(.reason) \(.origin.line) \(.message)"' "panic $(marked rust/deaths.rs other) null"
}

@test "a hook that aborts leaves its own panic's text, and not an earlier one's" {
	die unwinding hook
	assert_panic hook
	assert_field .crash.message 'a new story of 3 parts'
}

@test "an abort after a panic that was caught is no panic" {
	die unwinding survived
	assert_field '.crash | "\(.kind) \(.reason) \(.message) \(.function)"' 'abort null null deaths::give_up'
	strip exe
	walk core exe
	assert_field '.crash | "\(.kind) \(.reason) \(.message)"' 'abort null null'
}

@test "a failed allocation is blamed on the function that asked" {
	for build in debug symbols; do
		die $build memory
		assert_field '.crash | "\(.reason) \(.function) \(.origin.function)"' 'out-of-memory deaths::die deaths::die'
		assert_regex "$(field .crash.message)" "^($(grep -m1 '^memory' log)|memory allocation failed)\$"
	done
}

@test "threads have the names that the program gave them, also in a slim core" {
	die stripped format
	corewalk --slim slim core exe >/dev/null
	for core in core slim; do
		walk $core exe
		assert_field '[.threads[].name] | sort | tojson' '[null,null,"a clerk with a long name","worker"]'
		assert_field '.threads[0].name' worker
		assert_panic format
	done
}
