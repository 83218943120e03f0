#!/usr/bin/env bats
# Installing, the demo, and the project's own checks.

load helpers

project_make() {
	MAKEFLAGS='' make -s -f Makefile -C "$ROOT" -o all BUILD="$BUILD" "$@"
}

@test "what make install leaves walks a core and has a man page, and make uninstall takes all of it away" {
	project_make install DESTDIR="$PWD/stage" PREFIX=/opt/cw
	build gcc chain.c -O2 -g
	crash ./exe
	run -0 stage/opt/cw/bin/corewalk core
	assert_line --partial ' update '
	run -0 man -M stage/opt/cw/share/man corewalk
	assert_output --partial 'EXIT STATUS'
	project_make uninstall DESTDIR="$PWD/stage" PREFIX=/opt/cw
	assert_equal "$(find stage -type f)" ''
}

@test "the man pages format without a warning" {
	for page in "$ROOT"/man/*.[1-8]; do
		assert_equal "$(man --warnings -l "$page" 2>&1 >/dev/null)" ''
	done
}

@test "the demo prints the stacks of the shop" {
	run -0 project_make demo
	assert_output --partial 'null pointer dereference at 0x10 in item_price'
}

@test "an include that goes against the layers is found" {
	mkdir core
	echo '#include "base/arena.h"' >core/good.c
	run -0 "$ROOT/scripts/check-layers"
	echo '#include "unwind/walk.h"' >core/bad.c
	run -1 "$ROOT/scripts/check-layers"
	assert_output --partial core/bad.c
}

@test "the schema refuses a report with a padded address" {
	build gcc chain.c -O2 -g
	crash ./exe
	walk core
	jq -c '.threads[0].frames[0].pc = "0x0010"' report.json >bad.json
	run -1 "$ROOT/test/support/validate.py" "$ROOT/report/corewalk.schema.json" bad.json
}
