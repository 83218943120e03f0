#!/usr/bin/env bats
# Running out of memory.

load helpers

@test "each allocation may fail, without a crash" {
	build gcc chain.c -O2 -g -static
	crash ./exe
	run -0 "$BUILD/test/tools/starve" --each core exe
	read -r allocations exhausted <<<"$output"
	echo "# $allocations allocations; $exhausted ended the run" >&3
	assert [ "$exhausted" -ge 20 ]
}

teardown() {
	rm -f ./*.core
}

# sample NAME COMMAND...: adds its core to `samples`, with the expressions that it logs. It may be missing.
sample() {
	command -v "$2" >/dev/null || return 0
	MALLOC_ARENA_MAX=1 crash prlimit --stack=1000000 "${@:2}"
	mv core "$1.core"
	mapfile -t -O ${#samples[@]} samples < <(sed -n '/^ask /{s/\t.*//; s/^ask /--print=/p}' log)
	samples+=("$1.core")
}

# Each sample reaches places in the code that those before it did not.
starve() {
	"$BUILD/test/tools/starve" "${samples[@]}" >places
	echo "# places: $(paste -sd " " places)" >&3
	assert_equal "$(grep " [0-4]$" places)" ""
}

@test "so may each place that allocates for values, the heap, waits, a minidump and every runtime, in every format" {
	samples=()
	build gcc values/expressions.c "$CORES/values/other.c" -g -w -o expressions
	sample values ./expressions
	"$ROOT/test/support/minidump_of.py" values.core minidump.core
	samples+=(minidump.core)
	build g++ values/containers.cc -std=c++20 -g -o containers
	sample containers ./containers
	build gcc heap/blocks.c -pthread -o blocks
	sample heap ./blocks write-binned
	build gcc locks.c -pthread -o locks
	sample waits ./locks 3
	build g++ text/exports.cc -pthread -o threads
	sample threads ./threads null 300
	sample python /usr/bin/python3 -BS "$CORES/python/variables.py"
	sample ruby ruby --disable-gems "$CORES/scripts/traced.rb" calls
	sample perl perl "$CORES/scripts/traced.pl" calls
	sample php php -n "$CORES/scripts/traced.php" calls
	sample lua lua5.4 "$CORES/scripts/traced.lua" calls
	sample luajit luajit "$CORES/scripts/traced.lua" calls
	if command -v go >/dev/null; then
		load go
		CGO_ENABLED=0 go_build "$CORES/go/office.go"
		sample go ./exe nested
	fi
	! command -v rustc >/dev/null || rustc --edition 2021 -C panic=abort -C strip=debuginfo "$CORES/rust/deaths.rs"
	sample rust ./deaths unwrap
	if "$CORES/crash" --kernel; then
		sample node node --allow-natives-syntax --abort-on-uncaught-exception "$CORES/javascript/scenes.js" throw
		if command -v javac >/dev/null; then
			javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -nowarn -d . "$CORES/java/Scenes.java" 2>/dev/null
			sample java java -Xint -Xmx32m -XX:CompressedClassSpaceSize=16m -XX:ReservedCodeCacheSize=16m \
				-XX:-UsePerfData -XX:+UseSerialGC Scenes crash
		fi
	fi
	starve
}
