#!/usr/bin/env bats
# Stacks of programs that really crash.

load helpers

@test "a crash gives every frame with its line, the inlined one too" {
	build gcc chain.c -O2 -g
	crash ./exe
	walk core exe
	assert_equal "$status" 0
	assert_functions "store scale^ update main"
	assert_lines chain.c store scale update main
}
