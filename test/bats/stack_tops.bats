#!/usr/bin/env bats
# Cores with so many threads that a second thread reads their stacks ahead of the walk.

load helpers

THREADS=600

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build g++ text/exports.cc -g -O0 -pthread
	crash ./exe null $THREADS
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln "$BATS_FILE_TMPDIR/core" .
}

# The program gives each thread a number from 4096 on, whose bits choose its calls.
paths() {
	field '[.threads[1:][] | select(.complete) | [.frames[].function // empty | select(startswith("turn_"))
		| if startswith("turn_left") then 1 else 0 end] | "2#1" + join("")] | sort[]' |
		while read -r bits; do echo $((bits)); done
}

@test "each of many threads has its own stack" {
	walk --no-fold core
	assert_equal "$(paths)" "$(seq 4096 $((4095 + THREADS)))"
}

@test "a core that is cut within a stack's first page gives what its pipe does" {
	walk --no-fold core
	sp=$(field ".threads[$THREADS / 2].frames[3].sp")
	while read -r _ offset address _ size _; do
		((sp < address || sp >= address + size)) || truncated=$((offset + sp - address))
	done < <(readelf -lW core | grep '^ *LOAD *0x[0-9a-f]* 0x[0-7]')
	head -c "$truncated" core >short
	walk --no-fold - < <(cat short)
	field .threads >piped
	walk --no-fold short
	assert_equal "$(field .threads)" "$(<piped)"
	assert_field ".threads[$THREADS / 2] | [.complete, .frames[3].sp] | join(\" \")" "false $sp"
}
