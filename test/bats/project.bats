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

@test "a cycle among modules is found" {
	mkdir core
	echo '#include "core/notes.h"' >core/slim.c
	echo '#include "core/notes.h"' >core/notes.c
	run -0 "$ROOT/scripts/check-layers"
	echo '#include "core/slim.h"' >core/notes.h
	run -1 "$ROOT/scripts/check-layers"
	assert_output --regexp 'a cycle of modules: .*core/slim includes core/notes'
}

@test "a runtime's name outside runtime/ is found, but not in a comment or as a verb" {
	mkdir -p runtime/go unwind
	echo 'int go_row;' >runtime/go/rows.c
	echo 'char *text = "let it go"; /* as Go does */' >unwind/walk.c
	run -0 "$ROOT/scripts/check-layers"
	echo 'int is_go_frame;' >>unwind/walk.c
	run -1 "$ROOT/scripts/check-layers"
	assert_output 'unwind/walk.c names a runtime outside runtime/: is_go_frame'
}

@test "an architecture's name outside arch/ is found" {
	mkdir -p arch/arm cause
	echo 'int machine = EM_ARM;' >arch/arm/arm.c
	echo 'int alarm;' >cause/fault.c
	run -0 "$ROOT/scripts/check-layers"
	cp arch/arm/arm.c cause/fault.c
	run -1 "$ROOT/scripts/check-layers"
	assert_output 'cause/fault.c names an architecture outside arch/: EM_ARM'
}

@test "the installed schema accepts members that it does not know, and the tests' strict reading does not" {
	build gcc chain.c -O2 -g
	crash ./exe
	walk core
	project_make install DESTDIR="$PWD/stage" PREFIX=
	jq -c 'walk(if type == "object" then .later = 1 else . end) | .threads[0].frames[0].method = "later"' report.json >later.json
	run -0 "$ROOT/test/support/validate.py" stage/share/corewalk/corewalk.schema.json later.json
	run -1 "$ROOT/test/support/validate.py" --strict stage/share/corewalk/corewalk.schema.json later.json
}

@test "the schema refuses a report with a padded address" {
	build gcc chain.c -O2 -g
	crash ./exe
	walk core
	jq -c '.threads[0].frames[0].pc = "0x0010"' report.json >bad.json
	run -1 "$ROOT/test/support/validate.py" "$ROOT/report/corewalk.schema.json" bad.json
}
