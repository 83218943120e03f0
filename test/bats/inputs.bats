#!/usr/bin/env bats
# The forms in which a core arrives.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc chain.c -O2 -g
	crash ./exe
	corewalk --json core | jq 'del(.core.path)' >plain.json
	export PLAIN=$PWD/core
}

assert_as_plain() {
	assert_functions "store scale^ update main"
	assert_equal "$(jq 'del(.core.path)' report.json)" "$(cat "$BATS_FILE_TMPDIR/plain.json")"
}

# refused MESSAGE ARGUMENT...
refused() {
	run -2 --separate-stderr corewalk "${@:2}"
	assert_output ""
	# shellcheck disable=SC2154 # run sets it
	assert_regex "$stderr" "$1"
}

apport() {
	"$CORES/inputs/apport" "$@"
}

@test "each compressed form gives the plain core's report, whatever its name" {
	for packer in zstd 'xz -1' lz4 gzip 'zstd --long=31' 'pzstd -q'; do
		# shellcheck disable=SC2002 # of a pipe the packer cannot know the size, and so keeps its window
		cat "$PLAIN" | $packer -c >packed
		walk packed
		assert_as_plain
	done
}

@test "frames that follow one another are joined" {
	for packer in zstd 'xz -1' lz4 gzip; do
		split --bytes=100001 --filter="$packer -c" "$PLAIN" >packed
		walk packed
		assert_as_plain
	done
}

@test "standard input, a pipe and a FIFO give the same report" {
	walk - <"$PLAIN"
	assert_as_plain
	walk - < <(cat "$PLAIN")
	assert_as_plain
	walk --spool - < <(zstd -c "$PLAIN")
	assert_as_plain
	mkfifo fifo
	dd if="$PLAIN" of=fifo bs=777 status=none &
	walk "$BATS_FILE_TMPDIR/exe" fifo
	assert_as_plain
}

@test "an Apport report gives the same, also with CRLF, a byte-order mark, or compressed" {
	zstd -c "$PLAIN" | apport >zstd.crash
	gzip -c "$PLAIN" | apport >gzip.crash
	python3 -c 'import sys, zlib; sys.stdout.buffer.write(zlib.compress(sys.stdin.buffer.read()))' <"$PLAIN" |
		apport >zlib.crash
	sed 's/$/\r/' gzip.crash >crlf.crash
	printf '\xef\xbb\xbf' | cat - crlf.crash >marked.crash
	gzip -c gzip.crash >packed.crash
	for report in *.crash; do
		walk "$report"
		assert_as_plain
	done
}

@test "an ABRT directory gives the same, with its core plain or compressed" {
	mkdir problem
	cp "$PLAIN" problem/coredump
	walk problem
	assert_as_plain
	zstd -q --rm problem/coredump
	walk problem/ "$BATS_FILE_TMPDIR/exe"
	assert_as_plain
}

@test "the path that Apport or ABRT recorded finds an executable that has moved" {
	build gcc chain.c -O2 -g
	crash ./exe
	mv exe moved
	gzip -c core | apport "ExecutablePath: /bin/script" "InterpreterPath: $PWD/moved" | sed 's/$/\r/' >report.crash
	walk report.crash
	assert_functions "store scale^ update main"
	mkdir problem
	mv core problem/coredump
	echo "$PWD/moved" >problem/executable
	walk problem
	assert_functions "store scale^ update main"
}

@test "a core of gdb's, whose notes come last, can be piped" {
	build gcc chain.c -O2 -g
	CORES_FROM=gdb crash ./exe
	walk - < <(cat core)
	assert_functions "store scale^ update main"
	assert_field '.warnings | length' 0
	head -c 100000 core >short
	refused 'truncated before its first thread.* bytes are missing.*gcore' short
}

@test "a large heap goes by, and the stack that a handler interrupted is kept" {
	need_kernel_cores
	build gcc inputs/ballast.c -O2 -g -pthread
	crash ./exe
	walk --names-only core
	mv report.json plain.json
	(
		ulimit -f $((24 << 10))
		walk --names-only - < <(cat core)
	)
	assert_functions "on_fault fault interrupted worker"
	assert_equal "$(jq 'del(.core.path)' report.json)" "$(jq 'del(.core.path)' plain.json)"
}

@test "a stack in the middle of a large heap is lost with a warning, and --spool keeps it" {
	need_kernel_cores
	build gcc inputs/ballast.c -O2 -g -pthread
	crash ./exe in-heap
	walk --names-only - < <(cat core)
	assert_functions "on_fault fault"
	assert_warning 'not kept from the stream.*--spool'
	mkdir spool
	TMPDIR=$PWD/spool walk --names-only --spool - < <(cat core)
	assert_functions "on_fault fault interrupted"
	assert_equal "$(ls -A spool)" ""

	TMPDIR=$PWD/absent refused "temporary file in $PWD/absent: No such file.*TMPDIR" --spool - < <(cat core)
	TMPDIR=$PWD/absent walk --names-only - < <(cat core)
	assert_warning 'cannot write a temporary file'
}

@test "a compressed file is read again for what lies in the middle of a large heap" {
	need_kernel_cores
	build g++ inputs/buried.cc -O1 -g
	crash ./exe 100
	walk --names-only --slim slim - < <(cat core)
	assert_warning 'not kept from the stream'
	walk --names-only slim
	assert_warning 'made from a stream that had let go'
	walk --names-only core
	assert_field .crash.message "order 4711 is late"
	plain=$(field 'del(.core.path)')
	zstd -q -1 --rm core
	walk --names-only core.zst
	assert_field 'del(.core.path)' "$plain"
	walk --names-only --slim slim - <core.zst
	walk --names-only slim
	assert_field .crash.message "order 4711 is late"
	folder=$(corewalk-hook --syslog=no --config=/dev/null --dir store <core.zst)
	assert_equal "$(jq -r .crash.message "$folder/report.json")" "order 4711 is late"
}

@test "24 deep stacks in one mapping are complete from a pipe, and through the hook" {
	need_kernel_cores
	build gcc frames/merged.c -O1 -g -pthread
	crash ./exe deep
	whole='[.threads[] | select(.complete and any(.frames[]; .function == "diver"))] | length'
	walk --names-only - < <(cat core)
	assert_field "$whole" 24
	folder=$(corewalk-hook --syslog=no --config=/dev/null --dir store < <(cat core))
	assert_equal "$(jq "$whole" "$folder/report.json")" 24
}

@test "a truncated core says how much is missing, as a file and as a stream" {
	need_kernel_cores
	head -c -8192 "$PLAIN" >short
	walk short
	assert_field .core.truncated true
	assert_warning "8192 of $(stat -c %s "$PLAIN") bytes are missing.*ulimit"
	mv report.json file.json
	walk - < <(cat short)
	assert_equal "$(jq 'del(.core.path)' report.json)" "$(jq 'del(.core.path)' file.json)"
}

@test "compressed data that is cut short gives what came before, and is named as the cause" {
	need_kernel_cores
	for packer in zstd xz lz4 gzip; do
		{ head -c 65536 "$PLAIN" | $packer -c; tail -c +65537 "$PLAIN" | $packer -c | head -c 100; } >packed
		walk packed
		assert_functions "store"
		assert_warning "truncated.*the $packer data is cut short"
	done
}

@test "a wrong checksum is reported" {
	zstd -c "$PLAIN" | head -c -4 >packed
	printf 'oops' >>packed
	walk packed
	assert_warning 'the zstd data is damaged.*checksum'
}

@test "what holds no core is refused with the cause" {
	refused 'empty' - </dev/null
	refused 'not an ELF file' - < <(yes)
	refused 'not an ELF file' - < <(seq 1000 | gzip)
	refused 'not a core dump' - < <(gzip -c "$BATS_FILE_TMPDIR/exe")
	refused 'the xz data is cut short' - < <(xz -1 -c "$PLAIN" | head -c 40)
	refused 'CoreDump field' - <<<'ProblemType: Package'
	refused 'not valid base64' - <<<$'ProblemType: Crash\nCoreDump: base64\n H4s*AAAA'
	mkdir problem
	refused 'directory.*coredump' problem
	mkfifo problem/coredump
	refused 'coredump: not a regular file' problem
}

@test "an archive, or a compressed form that is not read, is named with the way out" {
	tar -C "$BATS_FILE_TMPDIR" -czf packed core
	refused 'a tar archive; take the core out' packed
	python3 -m zipfile -c packed "$PLAIN"
	refused 'a zip archive' packed
	refused 'lz4cat' - < <(lz4 -l -c "$PLAIN")
	refused 'bzcat' - <<<'BZh91AY&SY'
}

@test "endless data behind a core is not read" {
	walk - < <(cat "$PLAIN" /dev/zero)
	assert_as_plain
}
