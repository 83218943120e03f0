#!/usr/bin/env bats
# Frames that tail calls left out.

load helpers

build_hops() {
	build "$1" tail_calls.c "$CORES/tail_calls_far.c" -O2 -g "${@:2}"
}

# assert_way FUNCTION STACK: the stack after a call of the function. Inserted frames begin with +.
assert_way() {
	crash ./exe "$1"
	walk core exe
	assert_equal "$status" 0
	assert_field '[.threads[0].frames[] | select(.file // "" | contains("tail_calls"))
		| (if .method == "tail-call" then "+" else "" end) + .function] | join(" ")' "$2"
}

assert_all_ways() {
	assert_way chain 'land +second_hop +inlined_hop +chain main'
	assert_lines tail_calls.c land second_hop inlined_hop chain
	assert_way dead_end 'land +second_hop +dead_end main'
	assert_way diamond 'land +second_hop +diamond main'
	assert_way pointer 'land main'
	assert_way table 'land main'
	assert_way only_pointer 'land +only_pointer main'
	assert_way far 'land +second_hop +far_entry +far main'
	assert_lines tail_calls_far.c second_hop far_entry
}

@test "gcc's call sites give the frames that all possible ways share, and no others" {
	build_hops gcc
	assert_all_ways
}

@test "so do its GNU call sites" {
	build_hops gcc -gdwarf-4
	assert_all_ways
}

@test "so do clang's, which leave out some jumps" {
	build_hops clang
	assert_all_ways
}

@test "tail calls are followed into a library and back, with a PLT and without" {
	for plt in -fplt -fno-plt; do
		build gcc tail_calls_far.c -O2 -g -shared -fPIC $plt -o libfar.so
		build gcc tail_calls.c -O2 -g $plt "$PWD/libfar.so"
		assert_way far 'land +second_hop +far_entry +far main'
	done
}

@test "a thread in a PLT stub gets no frames from the function that it has yet to reach" {
	build gcc tail_calls_far.c -O2 -g -shared -fPIC -o libfar.so
	build gcc tail_calls.c -O2 -Wl,-z,now "$PWD/libfar.so"
	assert_way far_entry '+second_hop +far_entry'
	gdb -nx -q -batch -ex starti -ex "break *'far_entry@plt'" -ex continue -ex 'gcore core' --args exe far_entry >gdb.out 2>&1
	walk core exe
	OWN='exe|libfar.so' assert_functions 'far_entry@plt main'
}

@test "a function that does not list its tail calls hides what follows it" {
	build gcc tail_calls_far.c -O2 -g -gdwarf-4 -gstrict-dwarf -c -o far.o
	build gcc tail_calls.c far.o -O2 -g
	assert_way far 'land +far main'
}

@test "a tail call through a null pointer is blamed on the function that made it" {
	build_hops gcc
	assert_way unset_pointer '+unset_pointer main'
	assert_field '.crash | "\(.kind) \(.function)"' 'bad-call unset_pointer'
}

@test "an inserted frame has no sp, and --names-only and --unwind leave it out" {
	build_hops gcc
	crash ./exe chain
	walk core exe
	assert_field '[.threads[0].frames[] | select(.method == "tail-call") | .sp] | unique | tostring' '[null]'
	walk --names-only core exe
	assert_functions 'land main'
	walk --unwind cfi core exe
	assert_functions 'land main'
}

@test "an entry value passes through an inserted frame, but not into a function that may have reached itself" {
	build_hops gcc
	crash ./exe dead_end
	walk --args core exe
	assert_field '[.threads[0].frames[1,2] | .function, .args[0].value] | join(" ")' 'second_hop 21 dead_end 3'
	crash ./exe ping
	walk --args core exe
	assert_field '.threads[0].frames[1] | "\(.function) \(.args[0].value)"' 'ping null'
}
