#!/usr/bin/env bats
# Libraries that corewalk loads only for a core that needs them.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	echo 'int main(int count) { return *(volatile int *)0 + count; }' | gcc -g -w -x c - -o exe
	crash ./exe
	zstd -q core
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
	readelf -d "$BUILD/corewalk-hook" | grep -q libzstd || skip "the libraries are linked as archives"
	! readelf -d "$BUILD/corewalk" | grep -q 'lib[a-z]*san' || skip "a sanitizer brings libraries of its own"
}

# loaded ARGUMENT...: which of five libraries a run loads.
loaded() {
	LD_DEBUG=files corewalk "$@" 2>&1 >"$BATS_TEST_TMPDIR/report" |
		sed -nE 's/.*calling init: .*lib(dw|isal|json-c|lz4|zstd)\.so.*/\1/p' | sort | xargs
}

@test "no function is missing from the stand-ins in cmd/on_demand.c" {
	nm --dynamic --undefined-only "$BUILD/corewalk" >"$BATS_TEST_TMPDIR/linked"
	run -1 grep -E ' (dwarf_|dwelf_|isal_|g?elf_|json_|LZ4|MD5|ZSTD_|gz|__b64)' "$BATS_TEST_TMPDIR/linked"
}

@test "a library is loaded for the first core that needs it" {
	assert_equal "$(loaded --names-only core exe)" ''
	assert_equal "$(loaded --names-only core.zst exe)" zstd
	grep -q ' main$' "$BATS_TEST_TMPDIR/report"
	[[ $(loaded --args core exe) == dw* ]]
	grep -q 'count = 1' "$BATS_TEST_TMPDIR/report"
}

@test "with a warm cache, naming a plain operand loads no library" {
	cd "$BATS_TEST_TMPDIR"
	build gcc values/operands.c -g -O2
	crash ./exe chain
	corewalk core exe >/dev/null
	assert_equal "$(loaded core exe)" ''
	grep -q 'order->customer->home is null' report
}

@test "a library that cannot be loaded ends only the run that needs it, with a message" {
	touch "$BATS_TEST_TMPDIR/libzstd.so.1"
	LD_LIBRARY_PATH=$BATS_TEST_TMPDIR corewalk --names-only core exe
	run -2 env LD_LIBRARY_PATH="$BATS_TEST_TMPDIR" corewalk core.zst exe
	assert_output --partial "cannot load a library: $BATS_TEST_TMPDIR/libzstd.so.1"
}
