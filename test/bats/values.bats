#!/usr/bin/env bats
# --print and the printers. The programs log each expression with its value.

load helpers
load values

build_expressions() {
	build "$1" values/expressions.c "$CORES/values/other.c" -g -w "${@:2}"
	crash ./exe
}

@test "C's expressions have the values that the program gives them" {
	for compiler in gcc clang; do
		for level in -O0 -O2; do
			build_expressions $compiler $level
			# An optimizer need not say where a register's variable is, nor how long an array.
			[[ $level == -O0 ]] || sed -i '/^ask \(row\|list\)/d' log
			assert_asked 85 core
		done
	done
}

@test "the same with DWARF 4, split DWARF, type units, LTO and dwz" {
	for flags in -gdwarf-4 -gsplit-dwarf "-gdwarf-4 -fdebug-types-section" "-O2 -flto -rdynamic"; do
		echo "$flags"
		# shellcheck disable=SC2086
		build_expressions gcc $flags
		sed -i '/^ask \(row\|list\)/d' log
		# A split unit does not keep the name of its file.
		[[ $flags != *split* ]] || sed -i "/'other.c'/d" log
		assert_asked 85 core
	done
	build_expressions gcc
	dwz exe
	assert_asked 85 core
}

@test "libstdc++'s containers, from gcc" {
	for level in -O0 -O2; do
		build g++ values/containers.cc -std=c++20 -g $level
		crash ./exe
		assert_asked 70 core
	done
	walk -P shop::shelves -P '*shop::item' -P shop::large core
	assert_field '[.values[] | "\(.type) \(.length)"] | join("; ")' \
		"std::map<int, std::string> 2; shop::Book null; std::string 40"
	walk --args core
	assert_field '.threads[0].frames[] | select(.function == "shop::Till::close") | .args[1].pretty' "{10, 20, 50}"
}

@test "libstdc++'s containers, from clang, which only declares std::string; and in type units" {
	for flags in "-O0 -fdebug-types-section" -O2; do
		# shellcheck disable=SC2086
		build clang++ values/containers.cc -std=c++20 -g -w $flags
		crash ./exe
		sed -i '/^ask utf16/d' log
		assert_asked 70 core
	done
}

@test "libc++'s containers" {
	local flags=(-stdlib=libc++)
	[[ -z ${LIBCXX:-} ]] ||
		flags+=(-nostdinc++ -isystem "$LIBCXX/include/c++/v1" -L"$LIBCXX/lib" -lc++abi "-Wl,-rpath,$LIBCXX/lib")
	clang++ "${flags[@]}" -w -E -x c++ - <<<'#include <span>' >/dev/null 2>&1 ||
		skip "libc++ is not installed, and LIBCXX names no other"
	build clang++ values/containers.cc -std=c++20 -g -w "${flags[@]}"
	crash ./exe
	sed -i '/^ask utf16/d' log
	assert_asked 70 core
}

@test "Rust's enums and collections" {
	need rustc
	for level in 0 2; do
		rustc -g -C opt-level=$level --edition 2018 "$CORES/values/collections.rs" -o exe
		crash ./exe
		assert_asked 40 core
	done
}

@test "Go's strings, slices, maps, channels and interfaces" {
	need go
	GOCACHE=$BATS_RUN_TMPDIR/go go build -gcflags='-N -l' -o exe "$CORES/values/collections.go"
	crash ./exe 2>/dev/null
	assert_asked 30 core
	walk -P large core
	assert_field '.values[0].length' "$(logged length | cut -d' ' -f1)"
}

@test "thread-locals of the program, a library and a plugin, errno, and a copied global" {
	for flags in "gcc -O0" "gcc -O2 -no-pie" "clang -O2 -gsplit-dwarf"; do
		# shellcheck disable=SC2086
		build_globals $flags
		crash ./exe
		assert_asked 17 core
	done
	main=$(field '.threads[1].tid')
	assert_equal "$(answer own_local -t "$main")" 7
	assert_equal "$(answer 'plugin_local[0]' -t "$main")" "0: this thread has not used the library's thread-local variables yet"
}

@test "a symbol without DWARF needs a cast of its size" {
	build_expressions gcc -g0 -rdynamic
	strip exe
	assert_equal "$(answer '(unsigned)big')" 4000000000
	assert_equal "$(answer '(int[2][3])grid')" "{{1, 2, 3}, {4, 5, 6}}"
	assert_equal "$(answer '*(int *)cursor')" 5
	assert_regex "$(answer '(char *)&name')" '^0x[0-9a-f]+ <name> "café\\n"$'
	assert_equal "$(answer big)" "0: big has 4 bytes and no debug information; give its type, as in (int)big"
	assert_regex "$(answer '(char *)name')" 'name has 12 bytes'
}

@test "an error points at its place and offers near names, and spoils nothing else" {
	build_expressions gcc
	while IFS='#' read -r expression error; do
		assert_equal "$(answer "$expression")" "$error"
	done <<-'EOF'
		1 + frist.weight#4: there is nothing named frist; did you mean first?
		first.next->wieght#12: struct node has no member wieght; did you mean weight?
		third.next->at.y#0: the memory at 0x8 is not mapped
		grid[7]#4: there is no element 7: the length is 2
		(struct absent *)0#8: the debug information has no type absent
		tally / (byte - 200)#6: division by zero
		(tally + 1#10: ')' is missing
		tally = 3#6: nothing is ever changed
		other_ask()#9: functions are never called
		*opaque#0: the type of what it points at is not known; cast it
		$nonesuch#0: there is no register $nonesuch; --registers lists them
	EOF
	assert_regex "$(answer "$(printf '(%.0s' {1..1000})1")" 'nested too deeply'
	assert_regex "$(answer tally --frame 2)" "several of the name tally; write 'FILE'::tally"
	run -0 corewalk -P 'first.wieght' -P first.weight core
	assert_line "        ^ node has no member wieght; did you mean weight?"
	assert_line "  first.weight = 10  (int)"
	run -2 corewalk -P tally --frame 99 core
	assert_output --partial "has no frame 99"
}

@test "a container that is damaged, cyclic or huge is cut with a mark" {
	build g++ values/damaged.cc -g
	crash ./exe
	walk -P cyclic -P unlinked -P wild -P reversed -P endless -P billion -P sound core
	assert_field '.values[0].pretty' "{1, 2, 3, <damaged: its links form a cycle>, ...}"
	assert_field '.values[1].pretty' "{1, 2, <damaged: a node does not link back>, ...}"
	assert_field '.values[2].pretty' "{[1] = 1, [2] = 2, <damaged: a node at 0x1008 is not mapped>, ...}"
	assert_field '.values[3].pretty' "<damaged: its pointers are out of order>"
	assert_regex "$(field '.values[4].pretty')" '^<damaged: [0-9]+ elements at 0x[0-9a-f]+ are not mapped>$'
	assert_field '.values[5].length' 1000000000
	assert_field '.values[6].pretty' "{4, 5}"
}

# steps_with FUNCTIONS EXPRESSIONS: the work of asking for what is not there, where so many functions have one name.
steps_with() {
	local options
	seq "$1" | sed 's/.*/namespace n& { int run() { static const int own = &; return own; } }/' >many.cc
	echo 'int main() { return *(volatile int *)8; }' >>many.cc
	clang++ -g many.cc -o exe
	crash ./exe
	mapfile -t options < <(seq -f '--print=n%g::run::absent' "$2")
	"$BUILD/test/tools/count_steps" core exe "${options[@]}"
}

@test "the search among functions of one name grows with their number, and is not repeated for each expression" {
	few=$(steps_with 200 1) many=$(steps_with 800 1) often=$(steps_with 800 40)
	echo "steps: $few, $many, $often"
	((few >= 200 && many <= 4 * few && often <= 2 * many))
	walk -P n800::run::own -P n3::run::own -P n3::run::absent core
	assert_field '[.values[].pretty] | tojson' '["800","3",null]'
}

@test "a slim core answers the questions that it was made with" {
	build_globals gcc
	crash ./exe
	assert_asked 17 --slim slim core
	assert_asked 17 slim
}

@test "registers are the thread's, or with --frame that frame's" {
	build gcc values/deep.c -g -O2
	crash ./exe 3
	walk --no-fold core
	frame=$(field '[.threads[0].frames[] | select(.function == "descend")][1].index')
	walk --no-fold -P "\$sp" -P depth --frame "$frame" core
	assert_field '[.values[].pretty] | join(" ")' "$(field ".threads[0].frames[$frame].sp") 2"
	assert_equal "$(answer "\$sp")" "$(field '.threads[0].frames[0].sp')"
}

@test "every frame of a deep stack has its own arguments" {
	for level in -O0 -O2; do
		build gcc values/deep.c -g $level
		crash ./exe 3000
		corewalk --json --no-fold --args core >report.json
		assert_field '[.threads[0].frames[] | select(.function == "descend") | .args[0].value] == [range(3000; -1; -1) | tostring]' true
	done
}

@test "frames at one address each have their own variables, in JSON and in text" {
	build gcc values/levels.c -g
	crash ./exe
	sed -n 's/^frame //p' log | tac >expected
	corewalk --json --no-fold --args --locals core >report.json
	field '.threads[0].frames[] | select(.function == "climb")
		| [.args[], .locals[] | select(.name != "words") | "\(.name)=\(.pretty)"] | join(";")' | diff expected -
	assert_field '[.threads[0].frames[] | select(.function == "climb") | .args[2] | .value == (.pretty | split(" ")[0])] | all' true
	corewalk --no-fold --locals core | sed -n 's/^ *local third = //p' | diff <(sed 's/.*third=//' expected) -
}

# The last figure is how many in a hundred must be right: nine tenths of the share that is right where stale values are
# shown too.
@test "no argument is wrong at any instruction" {
	[[ $(uname -m) == x86_64 ]] || skip "the program steps itself with x86's trap flag"
	for way in "gcc -O0 76" "gcc -O2 79" "clang -O0 68" "clang -O2 74"; do
		read -r compiler level share <<<"$way"
		build "$compiler" values/steps.c -g "$level" -pthread
		crash ./exe
		corewalk --json --args core >report.json
		jq '[.threads[].frames[] | select(.function // "" | startswith("step_")) | . as $frame | .args[]
			| . + {function: $frame.function, offset: $frame.module_offset}]' report.json >arguments.json
		assert_equal "$(jq -c '.[] | select([.value, .pretty] - [null, .name[1:]] != [])' arguments.json | sort -u)" ""
		right=$(jq 'map(select(.value)) | length' arguments.json) all=$(jq length arguments.json)
		echo "# $compiler $level: $right of $all are right, none is wrong" >&3
		((right * 100 >= all * share))
	done
}

@test "locations that call other locations" {
	build gcc values/calls.c
	crash ./exe
	walk --locals core
	assert_field '[.threads[0].frames[0].locals[].value] | tojson' '["10","20","30",null]'
}

@test "a function's thread-local variable is among its locals" {
	for flags in gcc "clang -gsplit-dwarf" "clang -gdwarf-4 -gsplit-dwarf"; do
		read -ra words <<<"$flags"
		build "${words[0]}" values/own_local.c -g "${words[@]:1}"
		crash ./exe
		walk --locals core
		assert_field '.threads[0].frames[0].locals[0].value' 41
	done
}

@test "an array behind a descriptor" {
	need gfortran
	gfortran -g -fno-backtrace "$CORES/values/descriptor.f90" -o exe
	crash ./exe
	walk --no-fold core
	frame=$(field 'first(.threads[0].frames[] | select(.module == "exe")).index')
	assert_equal "$(answer grid --frame "$frame")" "{{1, 2}, {3, 4}, {5, 6}}"
	assert_equal "$(answer unused --frame "$frame")" "0: it is not allocated"
}

@test "a script's variables are found by their names, and are not listed unasked" {
	printf '%s\n' 'import os' 'def count(n):' '    total = [n, 2]' '    os.abort()' 'count(5)' >script.py
	crash /usr/bin/python3 script.py
	walk -P total -P n -P '(int)optind' core
	assert_field '[.values[].pretty] | join("; ")' "[5, 2]; 5; 1"
	assert_field '[.threads[].frames[] | .args, .locals | values] | length' 0
}
