#!/usr/bin/env bats
# Modules that the core's list of files lacks, or misleads about.

load helpers

export OWN='exe|libplugin.so|bundle'
WHOLE='called_back relay plugin_enter main'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc frames/loader.c -O1 -g
	build gcc inputs/plugin.c -O1 -g -shared -fPIC -o libplugin.so
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{exe,libplugin.so} .
	ENTRY=$(nm libplugin.so | awk '$3 == "plugin_enter" { print $1 }')
}

# emulate COMMAND...: leaves the core that an emulator wrote of its guest.
emulate() {
	(
		ulimit -S -c unlimited -s 256
		echo 0 >/proc/self/coredump_filter # the emulator leaves a core of its own too
		"$@"
	) 2>log || true
	mv "$(compgen -G 'qemu_*.core' || compgen -G 'vgcore.*')" core
}

assert_whole() {
	walk "$@"
	assert_functions "$WHOLE"
	assert_lines inputs/plugin.c relay
	assert_equal "$status" 0
}

@test "code that was moved to another file stays in its module" {
	crash ./exe memfd ./libplugin.so
	assert_whole core
}

@test "a library is read from the middle of the archive that it was mapped from" {
	head -c 8192 /dev/urandom | cat - libplugin.so >bundle
	rm libplugin.so
	crash ./exe archive bundle "$ENTRY"
	assert_whole core
	assert_field '[.modules[] | select(.name == "bundle")] | length' 1
}

@test "an image that was unpacked into memory is found by its build ID, or else read from the core" {
	crash ./exe unpack libplugin.so "$ENTRY"
	mkdir lib
	mv libplugin.so lib
	assert_whole --lib-path lib core
	walk - < <(cat core)
	assert_field '.threads[0].frames[2] | "\(.module) \(.function) \(.method)"' '[anonymous] plugin_enter cfi'
	assert_warning 'names no file for the image at .*--lib-path'
}

@test "a library that was cut or rewritten while it was loaded is named as such" {
	need_kernel_cores
	crash ./exe plain ./libplugin.so
	assert_whole core
	assert_field .warnings '[]'
	crash ./exe rewrite ./libplugin.so
	walk core
	assert_warning 'libplugin.so was rewritten while it was loaded'
	crash ./exe empty ./libplugin.so
	walk core
	assert_field '.threads[0].frames[0].module' libplugin.so
	assert_warning 'libplugin.so was cut to nothing'
}

@test "qemu-user's core gives a second namespace, and a program that the dynamic linker started" {
	emulate "qemu-$(uname -m)" ./exe namespace "$PWD/libplugin.so"
	assert_whole core
	emulate "qemu-$(uname -m)" "$(readelf -l exe | sed -n 's/.*interpreter: \(.*\)]/\1/p')" ./exe plain "$PWD/libplugin.so"
	assert_whole core exe
}

@test "Valgrind's core has no auxiliary vector, and still gives its modules" {
	need valgrind
	emulate valgrind -q --tool=none ./exe plain "$PWD/libplugin.so"
	assert_whole core exe
}

@test "a core without segments for code gets them from the files" {
	need_kernel_cores
	(
		echo 3 >/proc/self/coredump_filter
		crash ./exe plain "$PWD/libplugin.so"
	)
	"$CORES/frames/without-code" core
	assert_whole core exe
}

@test "a binary that claims 65,535 program headers has only the first read" {
	build gcc chain.c -O1 -g -static
	crash ./exe
	overwrite exe $(($(getconf LONG_BIT) == 64 ? 56 : 44)) '\377\377'
	walk core exe
	assert_warning 'exe has more program headers .* only 256 are read'
	assert_field '[.threads[0].frames[].function] | index("main") > 0' true
}
