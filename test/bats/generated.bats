#!/usr/bin/env bats
# Stacks that pass through generated code.

load helpers

export OWN='exe|\[jit\]'

setup_file() {
	[[ $(uname -m) == x86_64 ]] || skip "the generated code is x86_64's"
	cd "$BATS_FILE_TMPDIR" || return
	mkdir plain static libunwind static-libunwind
	build gcc generated.c -O2 -g -shared-libgcc -o plain/exe
	build gcc generated.c -O2 -g -static-libgcc -o static/exe
	build gcc generated.c -O2 -g -DLIBUNWIND -lunwind -o libunwind/exe
	build gcc generated.c -O2 -g -DLIBUNWIND -no-pie -l:libunwind.a -o static-libunwind/exe
}

# run_as BUILD WAY: crashes one of those builds.
run_as() {
	cp "$BATS_FILE_TMPDIR/$1/exe" .
	crash ./exe "$2"
}

# assert_registered NAME: the walk passes the generated function by what was registered.
assert_registered() {
	walk core exe
	assert_functions "service $1 execute main"
	assert_field '.threads[0].frames[1].module' '[jit]'
	assert_field '.threads[0].frames[] | select(.function == "execute") | .method' jit
	assert_equal "$status" 0
}

@test "libunwind: the newest procedure that was not cancelled names and unwinds the code" {
	for library in libunwind static-libunwind; do
		run_as "$library" procedure
		assert_registered kernel
		assert_field .warnings '[]'
	done
}

@test "libunwind: tables, and the entries of versions without a load offset" {
	for way in table offsets old-table old-procedure; do
		run_as libunwind "$way"
		assert_registered kernel
	done
}

@test "libunwind: a list that is cyclic or breaks off is used as far as it goes" {
	run_as libunwind circle
	assert_registered kernel
	assert_warning "libunwind's list .* goes in a circle"
	run_as libunwind broken
	assert_registered kernel
	assert_warning "breaks off: the entry at 0x8 is not mapped"
}

@test "libgcc: frames are found in the stripped library and in the program, before and after it sorts them" {
	for way in plain:frames plain:sorted plain:array static:frames static:sorted; do
		run_as "${way%:*}" "${way#*:}"
		assert_registered '?'
	done
}

@test "libgcc: frames are found in a stripped program" {
	run_as static frames
	strip exe
	walk core exe
	assert_field '[.threads[0].frames[1:3][] | .module, .method] | join(" ")' '[jit] cfi exe jit'
}

@test "libgcc: frames that were taken back are not used" {
	run_as plain deregistered
	walk core exe
	assert_field '.threads[0].frames[1].module' null
	assert_field 'any(.threads[0].frames[]; .method == "jit")' false
}

@test "the GDB interface: an object that is not linked gives CFI, names, lines and inlined calls" {
	for compiler in gcc clang; do
		build "$compiler" generated_object.c -O2 -g -fno-stack-protector -c -o kernel.o
		run_as plain kernel.o
		assert_registered 'call_back^ kernel'
		assert_lines generated_object.c call_back kernel
	done
	walk --modules core exe
	assert_field '.modules[] | select(.name == "[jit]") | .status' memory
}

@test "--unwind without jit leaves registrations unused" {
	run_as libunwind procedure
	walk --unwind=cfi core exe
	assert_functions "service kernel"
	assert_equal "$status" 1
}

@test "V8's frames are followed by their frame pointers, those that no call made too" {
	build gcc generated.c -O2 -g -DV8
	crash ./exe deoptimized
	walk core exe
	assert_functions "service ? ? execute main"
	assert_field '[.threads[0].frames[2:4][].method] | join(" ")' 'frame-pointer frame-pointer'
	assert_equal "$status" 0
}

assert_perf_name() {
	walk "$@"
	assert_field '.threads[0].frames[1] | "\(.module) \(.function)"' '[jit] JS:~kernel ü.js:1'
	assert_field .warnings '[]'
}

@test "a perf map names code by its last line for it, however the file was saved" {
	run_as plain nothing
	assert_perf_name --perf-map names core exe
	assert_functions "service JS:~kernel ü.js:1 execute main"
	{
		printf '\xef\xbb\xbf'
		sed '1d; s/$/\r/' names
	} >windows
	assert_perf_name --perf-map windows core exe
	tr '\n' '\r' <names >returns
	assert_perf_name --perf-map returns core exe
	gzip -k names
	assert_perf_name --perf-map names.gz core exe
	assert_perf_name --perf-map <(head -n 2 names | head -c -1) core exe
}

@test "a perf map gives code analysis the entry of a function that never returns" {
	run_as plain no-return
	walk --perf-map names core exe
	assert_functions "service JS:~kernel ü.js:1 execute main"
	assert_field '.threads[0].frames[2].method' code-analysis
}

@test "perf-PID.map is read from beside the core" {
	run_as plain nothing
	walk core exe
	assert_field '.threads[0].frames[1].function' null
	mkdir crash
	mv names "crash/perf-$(field .process.pid).map"
	mv core crash
	assert_perf_name crash/core exe
}

@test "a perf map that cannot be used says why" {
	run_as plain nothing
	walk --perf-map absent core exe
	assert_warning 'perf map absent cannot be read: No such file'
	walk --perf-map . core exe
	assert_warning 'perf map \. cannot be read: Is a directory'
	gzip <names | head -c 40 >cut.gz
	walk --perf-map cut.gz core exe
	assert_warning 'cut.gz cannot be read: .* cut short'
	iconv -f UTF-8 -t UTF-16 names >wide
	walk --perf-map wide core exe
	assert_warning 'wide is not a perf map: .* UTF-8'
	printf '%s\n' '' 'ffffffffffffffff 2 wraps' '10 20' 'start size name' >>names
	walk --perf-map names core exe
	assert_warning 'not START SIZE NAME: 3, from line 5 on'
	assert_field '.threads[0].frames[1].function' 'JS:~kernel ü.js:1'
}
