#!/usr/bin/env bats
# What can go wrong around a run: signals, full disks, files that change, servers that fail.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc frames/oddities.c -O1 -g
	crash ./exe wander
	mv core deep.core
	build gcc inputs/host.c -O1 -g -o host
	build gcc inputs/plugin.c -O1 -g -shared -fPIC -o libplugin.so
	crash ./host "$PWD/libplugin.so"
	mv libplugin.so hidden
	PLUGIN_ID=$(readelf -n hidden | sed -n 's/.*Build ID: //p')
	export PLUGIN_ID PLAIN=$PWD/core
}

@test "a binary that is cut short during the run is named, and kills nothing" {
	cp "$BATS_FILE_TMPDIR/exe" .
	truncate -s +10M exe
	# The report is longer than the pipe, so the name of main has yet to be read.
	{ corewalk --json --no-fold --names-only "$BATS_FILE_TMPDIR/deep.core" exe 2>errors || echo $? >status; } |
		{ head -c 1 && truncate -s 0 exe && cat; } >/dev/null
	assert_equal "$(<status)" 2
	assert_regex "$(<errors)" "$PWD/exe: the file was cut short while"
}

@test "SIGINT during --slim leaves no file" {
	build gcc frames/interrupt.c -shared -fPIC -o interrupt.so
	mkdir out
	run -130 env --default-signal=INT LD_PRELOAD="$PWD/interrupt.so" ASAN_OPTIONS=verify_asan_link_order=0 \
		corewalk --slim out/slim "$PLAIN"
	assert_equal "$(ls -A out)" ""
}

@test "help that cannot be written is a failure" {
	for program in corewalk corewalk-group corewalk-hook; do
		run -2 sh -c "$program --help >/dev/full"
		assert_output "$program: standard output: No space left on device"
	done
}

@test "escapes in wrong usage, and marks of direction in a core, do not reach the terminal" {
	for program in corewalk corewalk-group corewalk-hook; do
		run -64 "$program" $'--\e[2J'
		assert_output --partial "unrecognized option '--\x1b[2J'"
	done
	run -64 corewalk --color=$'\e[2J' core
	assert_output --partial "not '\x1b[2J'"
	name=$'a\xe2\x80\x8fb\xd8\x9cc\xe2\x80\x8e'
	cp "$BATS_FILE_TMPDIR/exe" "$name"
	crash "./$name" width
	run -0 corewalk core
	assert_output --partial 'a\xe2\x80\x8fb\xd8\x9cc\xe2\x80\x8e'
}

@test "a window past the limit is not called damage" {
	# A frame's header, which asks for 4 GiB.
	run -2 corewalk - < <(printf '\x28\xb5\x2f\xfd\x00\xb0\x01\x00\x00')
	assert_output --partial "the zstd data needs a window past the limit"
}

@test "with the server down, debuginfod's cache still serves every module" {
	mkdir -p "cache/$PLUGIN_ID" empty
	cp "$BATS_FILE_TMPDIR/hidden" "cache/$PLUGIN_ID/executable"
	# The port is held by a socket that does not listen. The first question, which fails, is for the program.
	DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1 DEBUGINFOD_RETRY_LIMIT=0 python3 -c '
import os, socket, subprocess, sys
closed = socket.socket()
closed.bind(("127.0.0.1", 0))
os.environ["DEBUGINFOD_URLS"] = "http://127.0.0.1:%d" % closed.getsockname()[1]
subprocess.run(sys.argv[1:])' corewalk --json --debuginfod --sysroot empty "$PLAIN" >report.json
	assert_warning 'asking debuginfod failed'
	assert_field '.modules[] | select(.name == "libplugin.so") | .status' found
}

@test "a bad answer from debuginfod is named and forgotten, and the option is not advised again" {
	mkdir -p "server/buildid/$PLUGIN_ID"
	echo '<html>Please log in</html>' >"server/buildid/$PLUGIN_ID/executable"
	export DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_URLS=file://$PWD/server
	walk --debuginfod "$PLAIN"
	assert_warning "debuginfod's answer for build ID $PLUGIN_ID is of no use \(not an ELF file\)"
	assert_field '[.warnings[] | select(test("--debuginfod"))] | length' 0
	cp "$BATS_FILE_TMPDIR/hidden" "server/buildid/$PLUGIN_ID/executable"
	walk --debuginfod "$PLAIN"
	OWN=libplugin.so assert_functions "relay plugin_enter"
}
