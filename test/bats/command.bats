#!/usr/bin/env bats
# The command line, the text report, and input that is not what it should be.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc shop.c -O2 -g -pthread
	crash ./exe
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR"/{core,exe,log} .
}

# refused CAUSE ARGUMENT...: there is no report, and one line says why.
refused() {
	run -2 --separate-stderr corewalk "${@:2}"
	assert_output ''
	# shellcheck disable=SC2154 # run sets it
	assert_equal "${#stderr_lines[@]}" 1
	assert_regex "${stderr_lines[0]}" "^corewalk: $1"
}

@test "the text gives the cause, then the crashed thread, and groups the threads with one stack" {
	run -0 corewalk core exe
	assert_line -n 0 --regexp "^null pointer dereference at 0x10 in item_price.*shop.c:$(marked shop.c item_price)"
	assert_line -n 1 --regexp '^exe \(pid [0-9]+, x86_64\) crashed with SIGSEGV: ./exe$'
	assert_line -n 2 --regexp '^Instruction: mov .*\(read\)(  .+)?$'
	assert_line -n 3 --regexp '^Thread [0-9]+ \(crashed\)$'
	assert_line --regexp "^> #0  0x[0-9a-f]{16}  item_price \(inlined\) +at shop.c:$(marked shop.c item_price)\$"
	assert_line --regexp '^Threads [-0-9, ]+ \(4 with the same stack\)'
	assert_equal "$(grep -c ' clerk ' <<<"$output")" 1
	run -0 corewalk --no-fold core exe
	assert_equal "$(grep -c ' clerk ' <<<"$output")" 4
}

@test "JSON is one line, with the process and every thread" {
	walk core exe
	assert_equal "$(wc -l <report.json)" 1
	assert_field '[.threads[] | select(any(.frames[]; .function == "clerk")).tid] | join(" ")' "$(logged clerk)"
	assert_field '[.threads[].crashed] | tojson' '[true,false,false,false,false,false]'
	assert_field '[.threads[].end] | unique[]' 'outermost frame'
	assert_field '.process | [.name, .uid, .executable] | join(" ")' "exe $(id -u) $(realpath exe)"
	assert_field '.crash.tid == .threads[0].tid' true
	assert_field '.modules[] | select(.name == "exe") | .build_id' "$(readelf -n exe | sed -n 's/.*Build ID: //p')"
	assert_lines shop.c item_price cart_total cashier
}

@test "the operands may come in either order, by name, or without the executable" {
	expected=$(corewalk core exe)
	for operands in "exe core" "exe -c core" "--core core --exe exe" "-e exe core" core; do
		# shellcheck disable=SC2086 # they are several words
		assert_equal "$(corewalk $operands)" "$expected"
	done
}

@test "--thread selects threads, and the cause stays" {
	read -r first second _ <<<"$(logged clerk)"
	walk -t "$second" --thread "$first" core
	assert_field '[.threads[].tid] | join(" ")' "$first $second"
	assert_field .crash.function item_price
	walk -t crashed core
	assert_field '[.threads[].crashed] | tojson' '[true]'
	refused 'core: the core has no thread 1; it has [0-9, ]+$' -t 1 core
}

@test "--skip and --max-frames cut the stack, and say so" {
	walk -t crashed --skip 1 -n 2 core
	assert_equal "$status" 1
	assert_functions "cart_total cashier"
	assert_field '.threads[0] | [.skipped, .frames[0].index, .complete] | tojson' '[1,1,false]'
	run -1 corewalk -t crashed --skip 1 -n 2 core
	assert_line '  ... 1 skipped'
	assert_line '  stopped: --max-frames cut off 2 more'
	run -0 corewalk -t crashed -n 5 core
}

@test "--unwind leaves the other methods out" {
	walk -t crashed --unwind signal core
	assert_equal "$status" 1
	assert_functions "item_price^ cart_total"
}

@test "--registers and --modules add their details" {
	walk --registers core
	assert_field '.threads[0] | .registers.rip == .frames[0].pc and .registers.rsp == .frames[0].sp' true
	run -0 corewalk --registers --modules core
	assert_line --regexp ' rax 0x[0-9a-f]{16} +rbx '
	assert_line --regexp '^  0x[0-9a-f]+-0x[0-9a-f]+  found +/.*/libc.so.6$'
}

@test "colour is for a terminal, unless NO_COLOR or --color says otherwise" {
	export TERM=xterm
	run -0 script -qec 'corewalk core' /dev/null
	assert_output --partial $'\e[1m'
	NO_COLOR=1 run -0 script -qec 'corewalk core' /dev/null
	refute_output --partial $'\e['
	run -0 script -qec 'corewalk --color=never core' /dev/null
	refute_output --partial $'\e['
	run -0 corewalk core
	refute_output --partial $'\e['
	run -0 corewalk --color=always core
	assert_output --partial $'\e[1m'
}

@test "a file that is missing, empty, not ELF or not a core is refused in one line" {
	: >empty
	echo "some words" >words
	head -c 40 core >stump
	refused 'absent: No such file' absent
	refused 'empty: .*empty' empty
	refused 'words: not an ELF' words
	refused 'exe: not a core' exe
	refused 'stump: .*cut short' --json stump
	refused 'two\\x0alines: No such file' $'two\nlines'
}

@test "a missing executable still gives a report, with offsets and a warning" {
	build gcc chain.c -O2 -g -o gone
	rm core log
	crash ./gone
	rm gone
	run corewalk core gone
	assert [ "$status" -le 1 ]
	assert_line --regexp '^  #0 .* gone\+0x[0-9a-f]+$'
	assert_line --regexp '^warning: .*gone'
	walk core
	assert_field '.modules[] | select(.name == "gone") | .status' missing
	assert_field '.threads[0].frames[0].function' null
}

@test "control characters and stray bytes in a name stay text" {
	rm core log
	name=$'a\e[31m\xff"b'
	cp "$BATS_FILE_TMPDIR/exe" "$name"
	crash "./$name"
	run -0 corewalk core
	assert_line -n 1 --partial 'a\x1b[31m\xff"b (pid'
	walk core
	assert_field .process.name $'a\e[31m\xef\xbf\xbd"b'
}

@test "wrong usage gives status 64" {
	for words in "" "--frobnicate core" "core exe more" "-n many core" "-n -1 core" "--unwind luck core" "--format xml core" \
		"--color=sometimes core" "-c core -e exe more"; do
		# shellcheck disable=SC2086 # they are several words
		run -64 corewalk $words
	done
}

@test "--help and the man page name every option, and --version the version" {
	run -0 corewalk --version
	assert_output --regexp '^corewalk [0-9]+\.[0-9]+\.[0-9]+$'
	run -0 corewalk --help
	assert_output --partial --sysroot=DIR
	manual=$(sed 's/\\-/-/g' "$ROOT/man/corewalk.1")
	while read -r option; do
		grep -qe "^\.B.*$option" <<<"$manual" || fail "corewalk(1) lacks $option"
	done < <(grep -oE -- '--[a-z-]+' <<<"$output")
}

@test "a closed pipe ends the program quietly, and a full disk is an error" {
	mkfifo pipe
	run -0 bash -c 'exec 3<>pipe 4>pipe 3<&-; corewalk core >&4'
	assert_output ''
	run -2 bash -c 'corewalk core >/dev/full'
	assert_output 'corewalk: standard output: No space left on device'
}
