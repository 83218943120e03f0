#!/usr/bin/env bats
# --args and --locals.

load helpers

# variables FUNCTION: each variable of the function's innermost frame as NAME=VALUE, with ADDRESS for long addresses.
variables() {
	field "first(.threads[0].frames[] | select(.function // \"\" | test(\"^$1(\\\\(|\$)\"))) | (.args + .locals)[]
		| \"\(.name)=\(.value)\"" | sed -E 's/0x[0-9a-f]{5,}/ADDRESS/g'
}

# assert_variables FUNCTION NAME=VALUE...
assert_variables() {
	local expected
	output=$(variables "$1")
	mapfile -t lines <<<"$output"
	for expected in "${@:2}"; do
		assert_line "$expected"
	done
}

assert_type() {
	assert_field "first(.threads[0].frames[] | (.args + .locals)[] | select(.name == \"$1\")).type" "$2"
}

# What values.c keeps in memory, however it is compiled.
assert_values_in_memory() {
	assert_variables scalars "letter=113 'q'" "tiny=-128 '\\200'" half=65535 least=-9223372036854775808 \
		most=18446744073709551615 yes=true third=0.333333343 extended=-1234.5625 'wave=1.5 + 2i' colour=RED \
		odd=77 'action=ADDRESS <twice>' plain=0x0 'wild=0x10 <unreadable>'
	local bits='version = 5, offset = -200, access = (READ | RUN), last = true, serial = 1094624909430'
	local rest='{code = -3, unsigned_code = 65533}, corner = {{x = 1, y = 2}, {x = 3, y = 4}}, tag = "abc"'
	assert_variables aggregates "packet={$bits, $rest}" 'nest={a = {b = {c = {deepest = {...}}}}}' \
		'matrix={{1, 2, 3}, {4, 5, 6}}' "many={$(printf '0, %.0s' {1..16})...}" \
		"bytes={0 '\\000', 1 '\\001', 255 '\\377'}"
}

walk_values() {
	build "$1" values.c -w -g "${@:2}"
	crash ./exe
	walk --args --locals core exe
}

@test "every kind of type is shown with its value and its name in C" {
	walk_values gcc -O0
	assert_values_in_memory
	assert_variables scalars huge=-1267650600228229401496703205376
	assert_variables aggregates 'sized={0, 1, 4, 9}'
	assert_variables fall single=4 real=8.75 wide=-40000000000 'text=ADDRESS "tab\t\"quoted\" é"'
	assert_type packet 'struct packet'
	assert_type nothing 'const char *const *'
	assert_type plain 'int (*)(int)'
	assert_type matrix 'int [2][3]'
	assert_type all 'void *[15]'
	assert_type action handler
}

@test "optimized code gives registers, pieces, constants, computed values and entry values" {
	for version in 4 5; do
		walk_values gcc -O2 -gdwarf-$version
		assert_values_in_memory
		assert_variables fall single=4 real=8.75 wide=-40000000000
		assert_variables split 'pair={x = 8, y = 35}' constant=-42 ratio=0.375 doubled=14 scaled=10.5 result=null
		assert_variables forget passed=1234
	done
}

@test "an inlined call has its arguments in order, and its locals once each, innermost first" {
	walk_values gcc -O2
	assert_equal "$(variables wrap | xargs)" 'first=8 second=35 inner=129 sum=43 calls=42'
}

@test "clang's DWARF gives the same, and nothing from a register that the callee may have changed" {
	walk_values clang -O0
	assert_values_in_memory
	assert_variables aggregates 'sized={0, 1, 4, 9}'
	walk_values clang -O2
	# clang says that `first` is in rcx throughout the call.
	assert_variables wrap first=null second=35 inner=129
}

@test "references, base classes and scoped enumerations of C++" {
	build g++ values.cc -g
	crash ./exe
	walk --args --locals core exe
	assert_variables Shape::draw this=ADDRESS 'scale=@ADDRESS: 5' 'other=@ADDRESS: {id = 6}' \
		'copy={<Base> = {id = 3}, area = 12}' mode=On
	assert_type scale 'const int &'
	assert_type copy Shape
}

@test "each option gives only its own list, for the frames that are left" {
	build gcc depths.c -g
	crash ./exe 100
	walk --args --skip 2 -n 2 core exe
	assert_field '[.threads[0].frames[] | .args[0].value, has("locals")] | join(" ")' '1 false 2 false'
	run corewalk --locals -n 1 core exe
	assert_line --regexp '^ +local result = '
	refute_line --regexp '^ +arg '
}

@test "cyclic types, huge arrays and endless expressions end at the limits, and spoil no other variable" {
	build gcc hostile_dwarf.c -O2
	crash ./exe
	walk --args --locals core exe
	assert_variables hostile own_typedef=null 'own_element={...}' own_base=null endless=null by_zero=null sane=42
	assert_line --regexp '^own_member=\{m = \{m = .{1900,2100}\.\.\.$'
	assert_line --regexp '^huge=\{\{\{42, .{1900,2100}\.\.\.$'
	assert_field '.threads[0].frames[0].locals[1].type | test("^[.]{3} [*]+$")' true
}

@test "a location list whose length has its top bit set loses its variable alone" {
	cat >list.c <<-'END'
		__attribute__((noipa)) int twice(int n) { return 2 * n; }
		__attribute__((noipa)) int die(volatile int *null, int n) { n = twice(n); *null = n; return twice(n) + n; }
		int main(void) { volatile int kept = 7; return die(0, kept) + kept; }
	END
	gcc -O2 -gdwarf-5 -gno-variable-location-views -S list.c
	# Each list now begins with an entry for no address, whose length leads far out of the section.
	sed -i 's/^\.LLST[0-9]*:$/&\n.byte 4, 0, 0; .uleb128 0xb900000000000000/' list.s
	grep -q 0xb9000 list.s
	gcc list.s -o exe
	crash ./exe
	walk --args --locals core exe
	assert_field '.threads[0].frames[0].args | map(.value) | tojson' '[null,null]'
	assert_field '.threads[0].frames[1].locals[0].value' 7
}

@test "a frame whose return address is smashed keeps its variables" {
	build gcc smashed_frame.c -g -fno-stack-protector
	crash ./exe
	walk --args --locals core exe
	assert_variables trample size=64
}

@test "an argument that the prologue has not stored yet is not read from its stale slot" {
	build gcc chain.c -g
	gdb -nx -q -batch -ex 'break *store' -ex run -ex 'gcore core' exe >gdb.out 2>&1
	walk --args --locals core exe
	assert_variables store value=null
	assert_variables update value=1
}

@test "a step by frame pointer leaves the caller's other registers unknown" {
	walk_values clang -O2 -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
	assert_variables wrap second=35
	walk --args --locals --unwind frame-pointer core exe
	assert_variables wrap second=null
}

@test "generated code has the variables of the object that was registered for it" {
	build gcc generated.c -g
	for compiler in gcc clang; do
		build "$compiler" generated_object.c -g -fno-stack-protector -c -o kernel.o
		crash ./exe kernel.o
		walk --args --locals core exe
		assert_variables kernel 'service=ADDRESS <service>'
		assert_variables call_back 'service=ADDRESS <service>'
	done
}

# add_verdicts SOURCE: adds a line to ./verdicts for each scalar in ./core.
add_verdicts() {
	walk --args --locals --no-fold -n 60 core exe
	gdb -nx -q -batch -iex 'set auto-load off' -x "$ROOT/test/support/compare_variables.py" exe core >gdb.out 2>&1
	! grep -A20 Traceback gdb.out || fail "gdb could not compare $1"
}

# compare_with_gdb FLAG: on every C program, no scalar differs from gdb's, and 95% of gdb's are there.
# A program that is not named here must crash when it is built alone and run without arguments.
compare_with_gdb() {
	local source flags arguments
	for source in "$CORES"/*.c; do
		source=${source##*/} flags=() arguments=()
		case $source in
		generated_object.c | tail_calls_far.c) continue ;; # parts of other programs
		shapes.c) continue ;;                              # never runs
		deaths.c) arguments=(double_free) ;;
		depths.c | locks.c) arguments=(3) ;;
		detour.c) arguments=(callback) ;;
		handlers.c) arguments=(nested) ;;
		overrun.c) arguments=(0x4141414141414141 fault) ;;
		hostile_dwarf.c) continue ;; # gdb 16 dies of it
		stub.c) flags=(-z now) ;;
		tail_calls.c) flags=("$CORES/tail_calls_far.c") arguments=(dead_end) ;;
		generated.c)
			build gcc generated_object.c -g "$1" -fno-stack-protector -c -o kernel.o
			# Without this symbol, gdb looks for no generated code.
			flags=("-Wl,--defsym=__jit_debug_register_code=_start") arguments=(kernel.o)
			;;
		exported.c | frameless.c)
			build gcc "$source" -g "$1" -DLIBRARY -shared -fPIC -o library.so
			flags=("$PWD/library.so")
			;;
		esac
		if ! build gcc "$source" -w -g "$1" -pthread "${flags[@]}" || ! crash ./exe "${arguments[@]}"; then
			fail "$source needs a case in compare_with_gdb that makes it build and crash"
		fi
		add_verdicts "$source"
		if [[ $source == deaths.c ]]; then
			crash ./exe null_call
			add_verdicts "$source"
		fi
	done
	run grep -E '^(differs|extra) ' verdicts
	refute_output
	local same missing
	same=$(grep -c '^same ' verdicts)
	missing=$(awk '/^missing / { count++ } END { print count + 0 }' verdicts)
	echo "# $1: $same scalars equal gdb's, $missing are missing" >&3
	((same >= 300 && same * 100 >= (same + missing) * 95)) || fail "$(grep '^missing ' verdicts)"
}

@test "scalars equal gdb's at -O0" {
	compare_with_gdb -O0
}

@test "scalars equal gdb's at -O2" {
	compare_with_gdb -O2
}
