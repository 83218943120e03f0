#!/usr/bin/env bats
# --heap, and what the heap adds to the cause.

load helpers
load narrow

setup_file() {
	cd "$BATS_FILE_TMPDIR" && build gcc heap/blocks.c -O1 -g -pthread -o blocks
}

# heap WAY [ARGUMENT]: of ./exe if there is one.
heap() {
	[[ -e exe ]] || cp "$BATS_FILE_TMPDIR/blocks" exe
	crash ./exe "$@"
	walk --heap core
}

# mallinfo counts the tcache as in use.
assert_totals() {
	assert_field '.heap | [.allocator, .complete, .in_use_bytes + .cached_bytes, .mapped_blocks, (.damage | length)] | join(" ")' \
		"glibc true $(logged used) $(logged mapped) 0"
}

assert_hoard() {
	heap hoard
	assert_totals
	assert_field '.heap.arenas' 4
	assert_field '.heap.kinds[] | select(.sample) | [.count, (.sample | startswith("customer number"))] | join(" ")' "4995 true"
}

# assert_damage PREVIOUS TEXT
assert_damage() {
	assert_field '.heap.damage | map("\(.block) \(.previous)") | join(", ")' "$(logged block) $1"
	[[ $(field '.heap.damage[0].what') == *"$2"* ]] || fail "$(field .heap.damage)"
	assert_field .heap.complete false
}

@test "the totals are mallinfo's, and blocks of text have a sample" {
	assert_hoard
	run -0 corewalk --heap core
	assert_line --regexp '^ +1\.8 MiB +4995 +376  text such as "customer number [0-9]+"$'
	walk core
	assert_field 'has("heap")' false
}

@test "so they are in a stripped static program" {
	build gcc heap/blocks.c -O1 -pthread -static -s
	assert_hoard
}

@test "so they are with 32-bit words" {
	build_32 heap/blocks.c -O1
	assert_hoard
	heap sprawl
	assert_totals
	heap overrun
	assert_damage "$(logged before)" '"AAAA"'
}

@test "an arena of several heaps, and a main arena that brk has failed" {
	heap sprawl
	assert_totals
	heap no-brk
	assert_totals
	assert_field '.heap.kinds[0] | .count > 19990 and .size == 376' true
}

@test "objects are counted by class, without symbols or without type information" {
	for flag in -s -fno-rtti; do
		build g++ heap/objects.cc -O1 "$flag"
		crash ./exe
		walk --heap core
		assert_field '[.heap.kinds[] | select(.type) | "\(.type) \(.count)"] | join(", ")' "shop::Crate<long> 2000, shop::Item 3000"
	done
}

@test "an overrun names the block, the one before it and what was written" {
	heap overrun
	assert_damage "$(logged before)" 'its size is the text "AAAAAAAA"'
	[[ $(field '.heap.notes[0]') == *"behind the damage"* ]]
	heap top
	assert_damage "$(logged before)" "the free end of the heap"
	heap one-byte
	assert_damage "$(logged before)" "calls the block before it free"
}

@test "a block that was written to after it was freed" {
	for way in write-cached write-binned; do
		heap "$way"
		assert_damage null 'after it was freed: its link is the text "BBBBBBBB"'
	done
}

@test "a list of free blocks that runs in a circle ends the census" {
	heap twice-fast
	[[ $(field .crash.kind) == abort ]] || skip "this glibc has no fast bins"
	assert_field '.heap.damage | map(.what | test("freed twice")) | join(" ")' true
}

@test "an abort in malloc names the damaged block without --heap, also in a slim core" {
	for way in overrun top; do
		heap "$way" and-go-on
		walk --slim slim core
		assert_field .crash.kind heap-corruption
		[[ $(field .crash.summary) == *"the block at $(logged block), behind the "*" at $(logged before), is damaged"* ]]
		assert_equal "$(corewalk --json slim | jq .crash)" "$(jq .crash report.json)"
	done
}

@test "a bad header is no damage while a thread is inside malloc" {
	cp "$BATS_FILE_TMPDIR/blocks" exe
	gdb -nx -q -batch -ex 'break fill' -ex 'run overrun and-go-on' -ex 'break free' -ex continue -ex 'gcore core' ./exe >log 2>&1
	walk --heap core
	assert_field '.heap | [.complete, (.damage | length)] | join(" ")' "false 0"
	[[ $(field '.heap.notes[0]') == *"a thread may have been changing the block at $(logged block)" ]]
}

@test "a fault through a freed block is a use after free" {
	for level in -O0 -O2; do
		build gcc heap/blocks.c "$level" -pthread
		for way in use-cached use-second use-fast use-binned; do
			heap "$way"
			assert_field .crash.reason use-after-free
			[[ $(field .crash.summary) == *"at $(logged block), which had been freed"* ]] || fail "$level $way"
		done
	done
}

@test "a fault through a block that is in use again, or beside a freed one, is not" {
	for way in use-reused use-beside; do
		heap "$way"
		assert_field '.crash | "\(.signal) \(.reason)"' "SIGSEGV null"
	done
}

@test "a pipe is told to use --spool, and a compressed file needs nothing" {
	need zstd
	MALLOC_PERTURB_=1 heap sprawl
	field .heap >whole
	zstd -q -1 core
	walk --heap core.zst
	assert_field .heap "$(<whole)"
	walk --heap - < <(cat core)
	assert_field '.heap | [.complete, (.damage | length), (.notes[0] | test("--spool"))] | join(" ")' "false 0 true"
	walk --heap --spool - < <(cat core)
	assert_field .heap "$(<whole)"
}

# assert_other NAME
assert_other() {
	assert_field '.heap | [.allocator, .in_use_bytes, .kinds, .damage, .anonymous_bytes > 2000000] | tojson' "[\"$1\",null,[],[],true]"
}

@test "musl's allocator is named, and no block is invented" {
	need musl-gcc
	for flag in -pie -static; do
		build musl-gcc heap/blocks.c -O1 "$flag"
		heap hoard
		assert_other musl
	done
}

@test "so are jemalloc and tcmalloc" {
	for library in jemalloc.so.2 tcmalloc_minimal.so.4; do
		build gcc heap/blocks.c -O1 -pthread -Wl,--no-as-needed "-l:lib$library" || skip "lib$library is not installed"
		heap hoard
		assert_other "${library%%[._]*}"
	done
}
