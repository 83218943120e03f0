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
