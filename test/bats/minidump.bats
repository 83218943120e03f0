#!/usr/bin/env bats
# Minidumps: Crashpad's own, and ones that are built from cores, which lldb must read as we do.
# shellcheck disable=SC2016 # jq has variables too

load helpers
load stored

MACHINES="x86_64 i386 aarch64 arm"
STACKS='[.threads[] | {tid, complete, frames: [.frames[] | [.pc, .function, .line]]}] | sort_by(.tid)'
CAUSE='.crash | [.tid, .signal, .kind, .address, .function, .signature]'

setup_file() {
	unpack_stored foreign "$MACHINES"
	cd "$BATS_FILE_TMPDIR" || return
	build gcc shop.c -O2 -g -pthread
	crash ./exe
}

# minidump CORE [OPTION...]: leaves ./dump.
minidump() {
	"$ROOT/test/support/minidump_of.py" "$1" dump "${@:2}"
}

# assert_same FILTER CORE [OPERAND...]: ./dump gives what the core gives.
assert_same() {
	walk "${@:2}"
	local expected
	expected=$(field "$1 | tojson")
	walk dump "${@:3}"
	assert_field "$1 | tojson" "$expected"
}

@test "Chromium's own minidump gives the crashed thread's stack and the signature of its core" {
	need chromium
	"$ROOT/test/support/crash_chromium"
	[[ -e core ]] || skip "cores are not written to the working folder"
	mv crash.dmp dump
	assert_same '[.crash.signature, .crash.signal, .process.pid, (.threads[0] | .tid, .complete, [.frames[] | .pc, .function])]' core
	rm core
	assert_field '[.threads[0].complete, .threads[0].name, .process.uid, any(.threads[0].frames[]; .function == "ChromeMain")] | tojson' \
		'[true,"chromium",null,true]'
}

@test "each machine's dump, in both dialects, gives the stacks and the cause of its core" {
	for name in $MACHINES; do
		for way in chain call threads; do
			for dialect in breakpad crashpad; do
				echo "$name $way $dialect"
				minidump "$BATS_FILE_TMPDIR/$name/$way.core" $dialect
				assert_same "[.core.arch, .process.pid, ($CAUSE), ($STACKS)]" "$BATS_FILE_TMPDIR/$name/$way.core" "$BATS_FILE_TMPDIR/$name/exe"
			done
		done
	done
}

@test "lldb reads the same threads and registers" {
	need lldb
	for name in $MACHINES; do
		minidump "$BATS_FILE_TMPDIR/$name/threads.core"
		walk --registers dump "$BATS_FILE_TMPDIR/$name/exe"
		commands=()
		for index in $(seq "$(field '.threads | length')"); do
			commands+=(-o "thread select $index" -o 'thread info' -o 'register read')
		done
		lldb --no-lldbinit --batch --core dump "${commands[@]}" 2>/dev/null |
			awk '/^thread #.*tid = / { tid = $5; sub(/,/, "", tid) } $2 == "=" && sub(/^0x0*/, "", $3) { print tid, $1, $3 }' >theirs
		field '.threads[] | .tid as $tid | .registers | to_entries[] | "\($tid) \(.key) \(.value | sub("^0x0*"; ""))"' >ours
		# Some registers have other names there.
		awk 'NR == FNR { value[$1 " " $2] = $3; next } ($1 " " $2) in value { print value[$1 " " $2] "" == $3 "" ? "same" : $0 }' theirs ours >compared
		assert_equal "$name $(sort -u compared)" "$name same"
		assert [ "$(grep -c '' compared)" -ge $((10 * $(field '.threads | length'))) ]
	done
}

@test "libraries are found by their bare names, and by 16 bytes of their build IDs" {
	for options in crashpad 'crashpad short-ids' short-ids; do
		# shellcheck disable=SC2086 # they may be two words
		minidump "$BATS_FILE_TMPDIR/core" $options
		assert_same "[($CAUSE), ($STACKS), [.modules[] | select(.name == \"exe\").build_id]]" "$BATS_FILE_TMPDIR/core"
	done
	build gcc shop.c -O1 -g -pthread
	walk dump exe
	assert_regex "$(field '.warnings[0]')" 'exe is not the build that crashed'
}

@test "names, IDs and the command line are given where the dump has them, and registers that it lacks are not" {
	minidump "$BATS_FILE_TMPDIR/core"
	assert_same '.process | del(.uid)' "$BATS_FILE_TMPDIR/core"
	assert_field .process.uid 7
	minidump "$BATS_FILE_TMPDIR/x86_64/chain.core" crashpad
	walk --registers dump
	assert_field '[.threads[0].name, .process.command_line, (.threads[0].registers | has("rip"), has("orig_rax"), has("gs_base"))] | tojson' \
		'["Thread 🔥 0",null,true,false,false]'
}

@test "a compressed or piped dump gives the same report" {
	minidump "$BATS_FILE_TMPDIR/core"
	expected=$(corewalk --json dump | jq 'del(.core.path)')
	gzip -k dump
	assert_equal "$(corewalk --json dump.gz | jq 'del(.core.path)')" "$expected"
	assert_equal "$(zcat dump.gz | corewalk --json - | jq 'del(.core.path)')" "$expected"
}

@test "a Windows dump is refused, and so is a slim copy" {
	minidump "$BATS_FILE_TMPDIR/core" windows
	run -2 corewalk dump
	assert_output 'corewalk: dump: a minidump of a process on Windows; corewalk reads only those of Linux'
	minidump "$BATS_FILE_TMPDIR/core"
	run -2 corewalk --slim slim dump
	assert_line --partial 'a minidump is slim already'
}

@test "a cut dump says so, and states no cause that it has lost" {
	minidump "$BATS_FILE_TMPDIR/core"
	walk dump
	whole=$(field "$STACKS | tojson")
	size=$(wc -c <dump)
	head -c $((size - 20)) dump >cut.dmp
	walk cut.dmp
	assert_field "$STACKS | tojson" "$whole"
	assert_regex "$(field '"\(.core.truncated) \(.warnings[0])"')" '^true the minidump is truncated: at least 20 of'
	head -c $((size - 260)) dump >cut.dmp
	walk cut.dmp
	assert_field "$STACKS | tojson" "$whole"
	assert_field '[.crash.kind, .crash.signal] | tojson' '["unknown",null]'
	head -c 400 dump >cut.dmp
	run -2 corewalk cut.dmp
	assert_output --partial 'the minidump is truncated before'
}

@test "a dump with too many modules or streams names the limit" {
	minidump "$BATS_FILE_TMPDIR/core"
	python3 - <<-'END'
		import pathlib, struct
		dump = bytearray(pathlib.Path("dump").read_bytes())
		count, start = struct.unpack_from("<II", dump, 8)
		modules = struct.pack("<I", 65537) + bytes(108 * 65537)
		for entry in range(start, start + 12 * count, 12):
		    if dump[entry] == 4 and not any(dump[entry + 1:entry + 4]):
		        struct.pack_into("<II", dump, entry + 4, len(modules), len(dump))
		pathlib.Path("modules.dmp").write_bytes(dump + modules)
		struct.pack_into("<I", dump, 8, 4097)
		pathlib.Path("streams.dmp").write_bytes(dump)
	END
	walk modules.dmp
	assert_warning 'modules past the limit of 65536 are left out'
	run -2 corewalk streams.dmp
	assert_output --partial '4097 streams are more than the limit of 4096'
}

# with_stream TYPE SIZE FILE: ./dump with a stream of so many zeros at its end, in place of its command line.
with_stream() {
	python3 - "$@" <<-'END'
		import pathlib, struct, sys
		kind, size = int(sys.argv[1], 0), int(sys.argv[2])
		dump = bytearray(pathlib.Path("dump").read_bytes())
		count, start = struct.unpack_from("<II", dump, 8)
		for entry in range(start, start + 12 * count, 12):
		    if struct.unpack_from("<I", dump, entry) == (0x47670006,):
		        struct.pack_into("<III", dump, entry, kind, size, len(dump))
		with open(sys.argv[3], "wb") as file:
		    file.write(dump)
		    file.truncate(len(dump) + size)
	END
}

@test "a stream past 256 MiB names the limit, unless it is never read or the file does not hold it" {
	minidump "$BATS_FILE_TMPDIR/core"
	walk dump
	whole=$(field "$STACKS | tojson")
	with_stream 0x47670006 $((256 * 1024 * 1024 + 1)) large.dmp
	run -2 corewalk large.dmp
	assert_output "corewalk: large.dmp: the minidump's stream of type 0x47670006 has 268435457 bytes, more than the limit of 256 MiB"
	truncate -s "$(wc -c <dump)" large.dmp
	walk large.dmp
	assert_warning 'the minidump is truncated'
	with_stream 0x12340001 $((256 * 1024 * 1024 + 1)) foreign.dmp
	walk foreign.dmp
	assert_field "$STACKS | tojson" "$whole"
}
