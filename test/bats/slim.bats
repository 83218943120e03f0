#!/usr/bin/env bats
# Slim cores.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc hoarder.c -O2 -g -pthread
	crash ./exe
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{core,exe} .
}

facts() {
	walk "$@"
	field '[.crash, .threads, .core.truncated]'
}

@test "corewalk and gdb give the same stacks from a slim core, which has no heap" {
	echo '{}' >expect.json
	run -0 env BUILD="$BUILD" "$ROOT/scripts/check-slim" --gdb .
	walk --slim slim core
	assert_functions "on_signal wait_for_signal main"
	grep -q HOARDED core
	run -1 grep -q HOARDED slim
	(($(stat -c %s slim) < 512 * 1024))
	assert_equal "$(stat -c %a slim)" 600
}

@test "with standard output closed, the report does not end up in the slim core" {
	walk --slim expected - <core
	run -2 sh -c 'corewalk --no-cache --slim slim - <core >&-'
	assert_output "corewalk: standard output: Bad file descriptor"
	cmp slim expected
}

@test "gdb gives the same backtraces where the stack was not dumped" {
	need_kernel_cores
	crash sh -c 'echo 0 >/proc/self/coredump_filter; exec ./exe'
	echo '{}' >expect.json
	run -0 env BUILD="$BUILD" "$ROOT/scripts/check-slim" --gdb .
}

@test "gdb lists the libraries and threads of a slim core" {
	walk --slim slim core
	run -0 gdb -nx -q -batch -ex 'info sharedlibrary' -ex 'info threads' exe slim
	assert_line --regexp '^0x.*libc\.so\.6$'
	assert_equal "$(grep -cE '^[ *] [0-9] +Thread 0x' <<<"$output")" 3
}

@test "a slim core serves every thread, whichever were asked for" {
	walk --slim slim -t crashed -n 1 --names-only core
	assert_equal "$(facts slim)" "$(facts core)"
}

@test "a slim core that was made without the binaries serves someone who has them" {
	mkdir empty
	walk --slim slim --sysroot empty --unwind cfi core
	assert_equal "$(facts slim | jq -c '.[1][1:]')" "$(facts core | jq -c '.[1][1:]')"
}

@test "a slim core of a slim or a compressed one is the same" {
	walk --slim slim core
	zstd -q slim
	walk --slim again slim.zst
	cmp slim again
}

@test "a slim copy of a truncated core says so, and so does a slim core that is cut" {
	walk --slim slim core
	truncate -s -8192 slim
	walk slim
	assert_field .core.truncated true

	need_kernel_cores
	truncate -s 1M core
	assert_equal "$(facts --slim slim core)" "$(facts slim)"
	assert_field .core.truncated true
}

@test "no input is overwritten, and nothing but a regular file" {
	ln core other-name
	mkfifo fifo
	for target in core other-name exe; do
		run -2 corewalk --slim "$target" core exe
		assert_output "corewalk: $target: the slim core would replace an input; name another file"
	done
	# shellcheck disable=SC2094
	run -2 corewalk --slim core - <core
	run -2 corewalk --slim fifo core
	cmp core "$BATS_FILE_TMPDIR/core"
	[[ -p fifo ]]
}

@test "a write that fails leaves the old file and nothing else" {
	mkdir out
	echo old >out/slim
	run -2 bash -c 'ulimit -f 8; corewalk --no-cache --slim out/slim core'
	assert_output "corewalk: out/slim: File too large"
	assert_equal "$(ls -A out) $(cat out/slim)" "slim old"
}
