#!/usr/bin/env bats
# Finding each module's files, and refusing those of another build.

load helpers

export OWN='exe|libplugin.so'
WHOLE='called_back relay plugin_enter main'

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc inputs/host.c -O1 -g
	plugin -o libplugin.so
	plugin -DRELAY=decoy -o other.so
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{exe,libplugin.so,other.so} .
}

teardown() {
	[[ -z ${server:-} ]] || kill -KILL "$server"
}

plugin() {
	build gcc inputs/plugin.c -O1 -g -shared -fPIC "$@"
}

crash_in_plugin() {
	crash ./exe "$PWD/libplugin.so" "$@"
}

# crash_with_filter BITS: the same under a coredump_filter.
crash_with_filter() {
	need_kernel_cores
	(
		echo "$1" >/proc/self/coredump_filter
		crash_in_plugin
	)
}

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# assert_module NAME FIELD VALUE
assert_module() {
	assert_field ".modules[] | select(.name == \"$1\") | .$2" "$3"
}

assert_whole() {
	assert_functions "$WHOLE"
	assert_lines inputs/plugin.c relay plugin_enter
	assert_field '.warnings | join("\n")' ""
}

assert_refused() {
	assert_module libplugin.so status mismatch
	assert_field '[.threads[].frames[] | select(.module == "libplugin.so") | .function] | unique | tostring' '[null]'
}

# Moves the library's DWARF and symbols to ./plugin.debug.
split_plugin() {
	objcopy --only-keep-debug libplugin.so plugin.debug
	objcopy --strip-all "$@" libplugin.so
}

@test "a rebuilt library is refused, and the warning gives both build IDs" {
	crash_in_plugin
	ran=$(build_id libplugin.so)
	cp other.so libplugin.so
	walk core
	assert_refused
	assert_warning "libplugin.so is not the build that crashed .build ID $(build_id other.so), the core has $ran.*--lib-path"
}

@test "a wrong executable is refused even when it is named, and the right one is still found" {
	crash_in_plugin
	build gcc chain.c -g -o wrong
	walk core wrong
	assert_functions "$WHOLE"
	assert_warning "^wrong is not the build that crashed .build ID $(build_id wrong), the core has $(build_id exe)"
}

@test "without build IDs the first page tells builds apart, stripped or not" {
	plugin -Wl,--build-id=none -Wl,-soname,one -o full.so
	strip -o libplugin.so full.so
	crash_in_plugin
	cp full.so libplugin.so
	walk core
	assert_whole
	plugin -Wl,--build-id=none -Wl,-soname,two -o libplugin.so
	walk core
	assert_refused
}

@test "without headers in the core a file is unverified, unless its layout rules it out" {
	crash_with_filter 0x03
	walk core
	assert_functions "$WHOLE"
	assert_module libplugin.so status unverified
	assert_warning 'libplugin.so is used unverified'
	plugin -DPADDING=20000 -o libplugin.so
	walk core
	assert_refused
}

@test "what replaced a deleted file is not used unverified" {
	need_kernel_cores
	(
		echo 0x03 >/proc/self/coredump_filter
		crash_in_plugin unlink
	)
	cp other.so libplugin.so
	walk core
	assert_refused
}

@test "a deleted library is found again at its path" {
	crash_in_plugin unlink
	cp "$BATS_FILE_TMPDIR/libplugin.so" .
	walk core
	assert_whole
	assert_module libplugin.so path "$PWD/libplugin.so"
}

@test "--lib-path finds a library by name, by its whole path and by build ID" {
	crash_in_plugin
	mkdir -p named "tree$PWD" renamed
	for copy in named/libplugin.so "tree$PWD/libplugin.so" renamed/old; do
		cp libplugin.so "$copy"
	done
	cp other.so renamed/libplugin.so
	objcopy --only-keep-debug libplugin.so renamed/debug
	rm libplugin.so
	walk core
	assert_module libplugin.so status missing
	assert_warning 'libplugin.so is missing .No such file.*--lib-path'
	for folder in named tree renamed; do
		walk --lib-path $folder core
		assert_whole
	done
	assert_module libplugin.so file renamed/old
}

@test "libraries are found beside the executable, behind a link to it" {
	crash_in_plugin
	mkdir release
	mv exe libplugin.so release
	ln -s release/exe link
	walk core link
	assert_whole
}

@test "the operand may be a library, a debug file or a script" {
	crash_in_plugin
	mv libplugin.so kept
	walk core kept
	assert_whole
	mv kept libplugin.so
	split_plugin
	walk core plugin.debug
	assert_whole
	mv exe interpreter
	printf '#! %s -x\n' "$PWD/interpreter" >script
	walk --debug-dir . script core
	assert_whole
}

@test "a library from a memfd is found by build ID" {
	need_kernel_cores # gdb hangs on a library named /proc/self/fd/3
	crash_in_plugin memfd
	OWN='exe|memfd:plugin'
	walk --lib-path . core
	assert_whole
}

@test "under --sysroot links resolve inside it, and the host is not looked at" {
	crash_in_plugin
	mkdir -p "root$PWD" root/store
	cp exe "root$PWD"
	ln -s "$PWD/libplugin.so" "root$PWD/libplugin.so"
	walk --sysroot root core
	assert_module libplugin.so status missing
	assert_module libc.so.6 status missing
	cp libplugin.so root/store/plugin
	ln -sf /../../store/plugin "root$PWD/libplugin.so"
	walk --sysroot root core
	assert_functions "$WHOLE"
	assert_module libplugin.so file "root$PWD/libplugin.so"
}

@test "a FIFO, a device or a descriptor at a library's path is not opened" {
	crash_in_plugin
	mv libplugin.so kept
	mkfifo fifo
	for target in fifo /dev/zero /dev/stdin /proc/self/fd/0 /proc/self/exe; do
		ln -sf $target libplugin.so
		walk core <kept
		assert_module libplugin.so status missing
		assert_warning 'not a regular file'
	done
}

@test "control characters in a path reach no terminal" {
	mv libplugin.so $'lib\e[2J.so'
	crash ./exe "$PWD/"$'lib\e[2J.so'
	rm lib*.so
	run corewalk --modules core
	assert_output --partial '[2J.so'
	refute_output --partial $'\e'
}

@test "an option that needs a folder says so" {
	for option in --sysroot --lib-path --debug-dir; do
		run -2 corewalk $option absent core
		assert_output "corewalk: absent: $option needs a folder: No such file or directory"
		run -2 corewalk $option exe core
		assert_output "corewalk: exe: $option needs a folder, and this is a file"
	done
}

@test "a library that is cut short gives way to a whole copy" {
	crash_in_plugin
	mkdir copies
	cp libplugin.so copies/whole
	truncate -s 5000 libplugin.so
	walk core
	assert_warning 'libplugin.so is cut short'
	walk --lib-path copies core
	assert_whole
}

@test "a library that is gone is rebuilt from a core that holds its code" {
	crash_with_filter 0x37
	rm libplugin.so
	walk --unwind cfi core
	assert_module libplugin.so status memory
	assert_functions 'called_back ? plugin_enter main'
	assert_equal "$status" 0
}

@test "a debug link is followed beside the library, into .debug and into --debug-dir" {
	plugin -Wl,--build-id=none -o libplugin.so
	split_plugin --add-gnu-debuglink=plugin.debug
	crash_in_plugin
	mkdir symbols
	at=plugin.debug
	for folder in .debug symbols "symbols$PWD" .; do
		mkdir -p "$folder"
		mv "$at" "$folder"
		at=$folder/plugin.debug
		walk --debug-dir symbols core
		assert_whole
	done
	echo >>plugin.debug
	walk core
	assert_functions 'called_back ? plugin_enter main'
	assert_warning 'plugin.debug is the debug file of another build .its CRC'
}

@test "a debug file is found by build ID, and refused if it has another" {
	split_plugin
	crash_in_plugin
	id=$(build_id libplugin.so)
	file=package/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	install -D plugin.debug "$file"
	for folder in package package/usr/lib/debug; do
		walk --debug-dir $folder core
		assert_whole
		assert_module libplugin.so debug_file "$file"
	done
	cp other.so "$file"
	walk --debug-dir package core
	assert_functions 'called_back ? plugin_enter main'
	assert_warning "another build .build ID $(build_id other.so), the core has $id"
}

@test "dwz's file is found in an unpacked package, and refused if it is another's" {
	cp libplugin.so twin.so
	dwz -m common -M /usr/lib/debug/.dwz/corewalk-test.debug libplugin.so twin.so
	crash_in_plugin
	walk core
	assert_warning 'corewalk-test.debug, which holds part of the DWARF of .*libplugin.so, is missing'
	install -D other.so symbols/.dwz/corewalk-test.debug
	walk --debug-dir symbols core
	assert_warning 'corewalk-test.debug is the debug file of another build'
	mv common symbols/.dwz/corewalk-test.debug
	walk --debug-dir symbols core
	assert_whole
}

@test "a .dwo or .dwp that left its build tree is found in --debug-dir" {
	need dwp
	plugin -gsplit-dwarf -gdwarf-4 -o libplugin.so
	crash_in_plugin
	mkdir units package
	dwp -e libplugin.so -o package/libplugin.so.dwp
	mv ./*.dwo units
	walk core
	assert_warning 'dwo'
	for folder in units package; do
		walk --debug-dir $folder core
		assert_whole
	done
}

@test "a stale .dwo or .dwp does not hide the right one" {
	need dwp
	mkdir stale package
	plugin -gsplit-dwarf -gdwarf-4 -Drelay=renamed -o libplugin.so
	dwp -e libplugin.so -o stale/libplugin.so.dwp
	mv ./*.dwo stale
	plugin -gsplit-dwarf -gdwarf-4 -o libplugin.so
	crash_in_plugin
	walk --debug-dir stale core
	assert_whole

	dwp -e libplugin.so -o package/libplugin.so.dwp
	rm ./*.dwo
	walk --debug-dir stale core
	assert_warning 'dwo.* is of another build'
	walk --debug-dir stale --debug-dir package core
	assert_whole
}

@test "MiniDebugInfo names what the dynamic symbols do not" {
	split_plugin
	objcopy --strip-all --keep-symbol=relay plugin.debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz libplugin.so
	crash_in_plugin
	walk core
	assert_functions "$WHOLE"
}

@test "the package's name comes from the core, even without the file" {
	plugin -Xlinker --package-metadata='{"type":"deb","name":"shop-plugins","version":"1:2.0-3"}' -o libplugin.so
	head -c 4096 libplugin.so | grep -qa shop-plugins || skip "this linker puts the note beyond the page that a core holds"
	crash_in_plugin
	rm libplugin.so
	walk core
	assert_module libplugin.so package 'shop-plugins 1:2.0-3'
	assert_module exe package null
}

# serve: starts debuginfod on ./served. It writes ./port once it listens.
serve() {
	build gcc inputs/loopback.c -shared -fPIC -o loopback.so
	export no_proxy=127.0.0.1 DEBUGINFOD_CACHE_PATH=$PWD/client
	LD_PRELOAD=$PWD/loopback.so debuginfod -d :memory: -c 1 -F served >server.log 2>&1 3>&- &
	server=$!
	disown
}

@test "--source asks debuginfod for a file that the sysroot lacks" {
	mkdir served root
	build gcc chain.c -g -o served/chain
	crash served/chain
	serve
	for _ in {1..200}; do
		[[ -s port ]] && DEBUGINFOD_URLS=http://127.0.0.1:$(<port) walk --debuginfod --sysroot root --source core served/chain &&
			[[ $(field .crash.source) == *@store* ]] && break
		rm -rf client
		sleep 0.1
	done
	assert_field '.crash.source.line' "$(marked chain.c store)"
	assert [ -n "$(find client -name 'source*chain.c')" ]
}

@test "--debuginfod fetches a binary and its debug file, and nothing is asked without it" {
	split_plugin
	crash_in_plugin
	mkdir served
	mv libplugin.so plugin.debug served
	serve
	for _ in {1..200}; do
		[[ -s port ]] && export "DEBUGINFOD_URLS=http://127.0.0.1:$(<port)" && walk --debuginfod core &&
			[[ $(functions) == "$WHOLE" ]] && break
		rm -rf client
		sleep 0.1
	done
	assert_whole

	rm -r client
	walk core
	assert_module libplugin.so status missing
	assert [ ! -e client ]
	DEBUGINFOD_URLS='' walk --debuginfod core
	assert_warning 'DEBUGINFOD_URLS is empty'
}

@test "a program that was started through the dynamic linker is the executable" {
	crash "$(readelf -l exe | sed -n 's/.*interpreter: \(.*\)]/\1/p')" ./exe "$PWD/libplugin.so"
	mv exe moved
	walk core moved
	assert_whole
	assert_field .process.executable "$PWD/exe"
}

@test "ELF files that are mapped as data are no modules" {
	for writer in kernel gdb; do
		CORES_FROM=$writer crash_in_plugin map other.so libplugin.so
		walk core
		assert_whole
		assert_field '[.modules[].name | select(test("plugin|other"))] | join(" ")' libplugin.so
	done
}

@test "code that was moved to anonymous memory stays in its module" {
	crash_in_plugin move
	walk core
	assert_whole
}

@test "a library that is not linked at 0, or has gaps, or comes from lld, is placed right" {
	for flags in -Wl,-Ttext-segment=0x30000000 -Wl,-z,max-page-size=0x200000 -fuse-ld=lld; do
		plugin $flags -o libplugin.so
		crash_in_plugin
		walk core
		assert_whole
	done
}

@test "without NT_FILE, as from qemu-user, the dynamic linker's list gives the modules" {
	for flags in -Wl,-Ttext-segment=0x30000000 -Wl,-z,noseparate-code -fuse-ld=lld; do
		plugin $flags -o libplugin.so
		(
			ulimit -S -c unlimited -s 256
			echo 0 >/proc/self/coredump_filter # the emulator leaves a core of its own too
			"qemu-$(uname -m)" ./exe "$PWD/libplugin.so"
		) 2>log || true
		mv qemu_exe_*.core core
		walk core
		assert_functions "$WHOLE"
		assert_lines inputs/plugin.c relay
		walk - < <(cat core)
		assert_functions "$WHOLE"
	done
}

@test "a static program is the executable, and is checked like any other" {
	for flag in -static -static-pie; do
		build gcc chain.c -O2 -g $flag
		crash ./exe
		mv exe moved
		walk core moved
		assert_module exe status found
		assert_lines chain.c store update main
	done
}

@test "among hundreds of libraries, which a second thread opens, each is still checked" {
	build gcc inputs/relay.c -O2 -fno-omit-frame-pointer -shared -fPIC -DLINK -o link.so
	build gcc inputs/relay.c -O2
	tee ./lib{1..300}.so <link.so >/dev/null
	crash ./exe ./lib{1..300}.so
	rm lib2.so
	build gcc inputs/relay.c -O0 -shared -fPIC -DLINK -o lib4.so
	ulimit -S -n 32
	walk core
	assert_field '[.threads[0].frames[] | select(.function == "pass_on").module] | join(" ")' "$(echo lib{{300..5},3,1}.so)"
	assert_field '[.modules[] | select(.status == "missing" or .status == "mismatch") | "\(.name) \(.status)"] | sort | join(", ")' \
		"lib2.so missing, lib4.so mismatch"
}

@test "large libraries do not each keep a descriptor" {
	printf '%s\n' '.section .note.GNU-stack,""' .text '.fill 9000000, 1, 0' >filler.s
	build gcc inputs/relay.c -O2 -fno-omit-frame-pointer -shared -fPIC -DLINK filler.s -o link.so
	build gcc inputs/relay.c -O2
	tee ./lib{1..30}.so <link.so >/dev/null
	crash ./exe ./lib{1..30}.so
	ulimit -S -n 24
	walk core
	assert_field '[.threads[0].frames[] | select(.function == "pass_on").module] | join(" ")' "$(echo lib{30..1}.so)"
	assert_field '[.modules[] | select(.status == "missing")] | length' 0
}
