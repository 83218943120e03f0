#!/usr/bin/env bats
# Running out of memory.

load helpers

@test "each allocation may fail, without a crash" {
	build gcc chain.c -O2 -g
	crash ./exe
	run -0 "$BUILD/test/tools/starve" core exe
	read -r allocations exhausted <<<"$output"
	echo "# $allocations allocations; $exhausted ended the run" >&3
	assert [ "$exhausted" -ge 20 ]
}
