#!/usr/bin/env bats
# Stacks that are smashed, or that lead through code which is gone.

load helpers

TRUTH="fail commit encode validate merge lookup handle dispatch decode receive serve main"

@test "of 1,000 smashed stacks, 99% name no false function, and 95% reach main if its end was spared" {
	local trials=0 honest=0 spared=0 reached=0 counts
	for compiler in "gcc -O2" "gcc -O0" "clang -O2" "gcc -O2 -fno-asynchronous-unwind-tables"; do
		read -ra counts <<<"$compiler"
		build "${counts[0]}" littered.c "${counts[@]:1}"
		crash ./exe
		# shellcheck disable=SC2086 # they are several words
		run -0 "$BUILD/test/tools/smash" core 250 $TRUTH
		read -ra counts <<<"$output"
		((trials += counts[0], honest += counts[1], spared += counts[2], reached += counts[3]))
	done
	echo "# $honest of $trials honest; $reached of $spared reach main" >&3
	assert [ "$trials" = 1000 ]
	assert [ $((honest * 100)) -ge $((trials * 99)) ]
	assert [ $((reached * 100)) -ge $((spared * 95)) ]
}

@test "behind an overwritten return address the walk goes on, marks the gap and is not complete" {
	build gcc overrun.c -O2 -g -fno-stack-protector
	crash ./exe 0x4141414141414141
	walk core
	assert_equal "$status" 1
	assert_functions "copy_request serve main" # parse_request's address is what was overwritten
	assert_field '.threads[0].frames[1] | [.method, .after_gap] | tojson' '["scan",true]'
	assert_field '.crash | "\(.kind) \(.function)"' "stack-smashing copy_request"
	run -1 corewalk core
	assert_line '  ... frames may be missing here'
	assert_line --regexp '^  stopped: .*gap.* 0x4141414141414141 is not in code$'
	walk --unwind cfi core
	assert_functions copy_request
}

@test "a return to an unmapped address, or to zero, is no bad call" {
	build gcc overrun.c -O2 -g -fno-stack-protector
	for address in 0x414141414141 0; do
		crash ./exe "$address"
		walk core
		assert_functions "serve main"
		assert_field '[.crash.kind, .crash.function, .threads[0].complete] | tojson' '["stack-smashing",null,false]'
	done
}

@test "a zero on the stack is not the outermost frame" {
	build gcc overrun.c -O2 -g -fno-stack-protector
	crash ./exe 0 fault
	walk --unwind cfi core
	assert_functions copy_request
	assert_field '.threads[0] | [.complete, .end] | tojson' '[false,"the return address 0x0 is not in code"]'
}

@test "a coroutine's stack ends where makecontext began it" {
	for tables in -fasynchronous-unwind-tables -fno-asynchronous-unwind-tables; do
		build gcc overrun.c -O2 -fno-stack-protector "$tables"
		crash ./exe coroutine
		walk core
		assert_functions "in_coroutine"
		assert_equal "$status" 0
	done
}

@test "in a library that is gone, a frame pointer that passes over a leaf's caller leaves a gap" {
	build gcc frameless.c -DLIBRARY -O2 -fno-omit-frame-pointer -momit-leaf-frame-pointer -shared -fPIC -o libleaf.so
	build gcc frameless.c -O2 -fno-omit-frame-pointer -L. -lleaf "-Wl,-rpath,$PWD"
	crash ./exe
	rm libleaf.so
	walk core
	assert_field '.threads[0].frames[1] | [.function, .method, .after_gap] | tojson' '["main","frame-pointer",true]'
	assert_field '.threads[0].complete' false
}

@test "a thread that has not yet left clone has a complete stack of one frame" {
	build gcc locks.c -O2 -pthread
	# shellcheck disable=SC2016 # they are gdb's variables
	gdb -nx -q -batch -ex 'catch syscall clone clone3' -ex 'run 1' -ex 'delete' -ex 'x/2i $pc' \
		-ex 'break *$_ if $rax == 0' -ex continue -ex 'gcore core' ./exe >log 2>&1
	walk core
	assert_field '[.threads[] | select((.frames | length) == 1) | .complete] | unique | tojson' '[true]'
}
