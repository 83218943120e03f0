#!/usr/bin/env bats
# The cache never changes a report. Its entries here are the sections of the C library's debug file.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc chain.c -O2 -g
	crash ./exe
	corewalk --no-cache --json "$PWD/core" "$PWD/exe" >expected
	grep -q 'libc-start\.c' expected
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export XDG_CACHE_HOME=$PWD/caches
	folder=$XDG_CACHE_HOME/corewalk
}

same_report() {
	corewalk --json "$@" "$BATS_FILE_TMPDIR/core" "$BATS_FILE_TMPDIR/exe" | cmp - "$BATS_FILE_TMPDIR/expected"
}

entries() {
	(cd "$folder" && cksum ./*)
}

assert_empty() {
	assert_equal "$(find "$folder" -mindepth 1)" ""
}

@test "the first run fills the cache, and the next reads it and writes nothing" {
	same_report
	assert [ -s "$folder"/*.debug_info ]
	touch -d '2 days ago' "$folder"/*
	inodes=$(ls -i "$folder")
	same_report
	assert_equal "$(ls -i "$folder")" "$inodes"
	assert_equal "$(find "$folder" -name '*.debug_info' -mtime -1 | wc -l)" 1
}

@test "--no-cache and --names-only make no cache" {
	same_report --no-cache
	corewalk --names-only "$BATS_FILE_TMPDIR/core" >/dev/null
	assert [ ! -e "$folder" ]
}

@test "damaged entries are noticed and replaced" {
	same_report
	whole=$(entries)
	for damage in 'truncate -s 0' 'truncate -s 3000' 'shred -n 0 -z -x' 'sed -i s/[a-z]/X/g'; do
		LC_ALL=C $damage "$folder"/*.debug_{info,abbrev,line,str,aranges*}
		same_report
		assert_equal "$(entries)" "$whole"
	done
}

@test "the sorted ranges of units take the place of .debug_aranges" {
	same_report
	rm "$folder"/*.debug_aranges
	same_report
	assert_equal "$(find "$folder" -name '*.debug_aranges*' -printf '%f\n' | sed 's/.*\.//; s/-.e$//')" debug_aranges-sorted
}

@test "a FIFO, a link or a folder in an entry's place is a miss" {
	same_report
	set -- "$folder"/*.debug_{info,abbrev,line}
	rm "$@"
	echo precious >target
	mkfifo "$1"
	ln -s "$PWD/target" "$2"
	mkdir "$3"
	same_report
	assert_equal "$(cat target)" precious
	assert_equal "$(find "$folder" -name '*.partial')" ""
}

@test "a file that has changed under its build ID does not get its old entries" {
	for name in first other; do
		for i in $(seq 4000); do echo "int ${name}_variable_$i;"; done >many.c
		build gcc chain.c -O2 -g -gz many.c -Dscale="${name}_name" -Wl,--build-id=0x0123456789abcdef -o built
		cat built >exe
		chmod +x exe
		crash ./exe
		walk core exe
		assert_functions "store ${name}_name^ update main"
	done
	assert_equal "$(find "$folder" -name '*0123456789abcdef*.debug_str' | wc -l)" 2
}

@test "a cache that cannot be made or written changes nothing" {
	touch file
	XDG_CACHE_HOME=$PWD/file same_report
	(ulimit -f 8 && same_report)
	assert_empty
	chmod a-w "$folder"
	same_report
}

@test "a folder that others can write is not used" {
	mkdir -p "$folder"
	chmod o+w "$folder"
	same_report
	assert_empty
}

@test "another user's folder is neither used nor added to" {
	((EUID == 0)) || skip "only root can give a folder away"
	mkdir -p "$folder"
	chown -R 4242 caches
	same_report
	assert_empty
	rmdir "$folder"
	same_report
	assert [ ! -e "$folder" ]
}

@test "runs that fill the cache at once all give the same report, and leave whole entries" {
	same_report
	whole=$(entries)
	rm -r caches
	for _ in {1..8}; do
		same_report &
		runs+=($!)
	done
	for run in "${runs[@]}"; do wait "$run"; done
	assert_equal "$(entries)" "$whole"
}
