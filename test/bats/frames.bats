#!/usr/bin/env bats
# Stacks on which a walk is easily led astray, or ends without cause.

load helpers

@test "a scan does not go on into the next thread's stack" {
	build gcc frames/merged.c -O2 -g -pthread -fno-stack-protector
	crash ./exe wiped
	walk core
	assert_functions handle
	assert_field '.threads[0].complete' false
}

@test "a function without a symbol does not get the name of one without a size before it" {
	build gcc inputs/plugin.c -O1 -fno-toplevel-reorder -c -o plugin.o
	strip --strip-unneeded plugin.o
	build gcc inputs/host.c -O1 -g
	gcc -shared plugin.o -o libplugin.so
	crash ./exe ./libplugin.so
	walk core
	OWN=libplugin.so assert_functions "? plugin_enter"
}

@test "code that the linker folded has the name that its caller called, or a warning" {
	build gcc frames/oddities.c -O2 -g -ffunction-sections -fuse-ld=lld -Wl,--icf=all
	assert_equal "$(nm exe | awk '$3 ~ /^(width|height)$/ { print $1 }' | uniq | wc -l)" 1
	for name in width height; do
		crash ./exe "$name"
		walk core
		assert_functions "$name main"
		assert_field .warnings '[]'
	done
	crash ./exe either
	walk core
	assert_warning '(width and height|height and width) share their code'
}

@test "a call through a retpoline is a call" {
	[[ $(uname -m) == x86_64 ]] || skip "retpolines are x86's"
	build gcc frames/oddities.c -O2 -g -fcf-protection=none -mindirect-branch=thunk
	crash ./exe call
	walk core
	assert_functions "notify main"
	assert_field '"\(.crash.kind) \(.threads[0].complete)"' 'bad-call true'
}

@test "a library's constructor has the dynamic linker's entry as its outermost frame" {
	build gcc frames/oddities.c -O2 -g -DCONSTRUCTOR -shared -fPIC -o libearly.so
	build gcc chain.c -O2 -Wl,--no-as-needed "$PWD/libearly.so"
	crash ./exe
	walk core
	OWN=libearly.so assert_functions too_early
	assert_equal "$status" 0
}

@test "a stripped program of musl's is complete" {
	need musl-gcc
	for flag in -pie -static; do
		build musl-gcc chain.c -O2 -s "$flag"
		crash ./exe
		walk core
		assert_field '.threads[0] | "\(.frames | length) \(.complete)"' '5 true'
	done
}

@test "a fiber ends where Boost made it, and DWARF names what the demangler cannot" {
	[[ $(uname -m) == x86_64 ]] || skip "only x86_64's make_fcontext is known"
	build g++ frames/fiber.cc -O0 -g -lboost_context
	crash ./exe
	walk core
	assert_field '.threads[0] | "\(.frames[0].function) \(.complete)"' 'store::open true'
}

@test "Ada's names are written as in the language" {
	need gnatmake
	gnatmake -q -g "$CORES/frames/pump.adb" -o exe
	crash ./exe
	walk core
	assert_functions "pump.valves.shut_off pump main"
}

@test "a step out of a missing library does not skip the caller that has the frame pointer" {
	[[ $(uname -m) == x86_64 ]] || skip "elsewhere every caller keeps a frame pointer"
	build gcc inputs/plugin.c -O1 -shared -fPIC -o libplugin.so
	build gcc inputs/host.c -O0 -g
	crash ./exe "$PWD/libplugin.so"
	rm libplugin.so
	walk core
	assert_functions "called_back main"
	assert_field '.threads[0] | [.complete, (.frames[] | select(.function == "main") | .after_gap)] | tojson' '[false,true]'
}

@test "without the C library, the caller of abort is found, and a call that has returned is not" {
	build gcc frames/oddities.c -O1 -g
	crash ./exe abort
	mkdir empty
	walk --sysroot empty core exe
	assert_functions "give_up main"
}
