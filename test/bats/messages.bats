#!/usr/bin/env bats
# What the C++ library and the sanitizers said before they ended the process.

load helpers
load causes.bash

export ASAN_OPTIONS_OF_CRASH=abort_on_error=1:disable_coredump=0:unmap_shadow_on_exit=1:symbolize=0

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build g++ causes/messages.cc -O2 -g -pthread -D_GLIBCXX_ASSERTIONS
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/exe" .
}

# sanitized FUNCTION: the sanitizer stops the program in the function of this name.
sanitized() {
	need_kernel_cores
	# The test's own sanitizers, if it has any, keep their options.
	crash prlimit --core=400000000 env "ASAN_OPTIONS=$ASAN_OPTIONS_OF_CRASH" "UBSAN_OPTIONS=$ASAN_OPTIONS_OF_CRASH" ./exe "$1"
	walk core
	rm core
	assert_field '.crash | [.kind, .function, .origin.function] | join(" ")' "abort $1 $1"
}

# The line that the sanitizer printed must begin with the message.
assert_printed() {
	assert_field .crash.reason sanitizer
	assert_regex "$(field .crash.message)" "$1"
	grep -qF -- "$(field '.crash.message | sub("^UndefinedBehaviorSanitizer: "; "")')" log
}

@test "an exception that overrides what() gives its own text or none, and never its base's" {
	for way in literal member; do
		dies uncaught-exception "$way" "$way"
		assert_field .crash.message "$(sed -n 's/^  what():  //p' log)"
	done
	dies uncaught-exception computed computed
	assert_field '.crash | [.exception_type, .message] | tojson' '["Computed",null]'
}

@test "a text past its limit is marked, or has a warning" {
	dies uncaught-exception long_winded long_winded
	assert_field '.crash.message == "x" * 1024 + "..."' true
	printf '#include <assert.h>\nint main(int n) { assert(!n && "%s"); }\n' "$(printf 'x%.0s' {1..5000})" | gcc -w -x c - -o exe
	dies assertion main
	assert_warning 'message is cut at 4092 bytes'
}

@test "an exception that is thrown again, and one for lack of memory" {
	dies uncaught-exception rethrown rethrown
	assert_field '.crash | [.message, .reason] | tojson' '["no stock",null]'
	dies uncaught-exception too_much too_much
	assert_field '.crash | [.exception_type, .reason] | join(" ")' "std::bad_alloc out-of-memory"
}

@test "an exception that meets noexcept blames that function, and has its origin where it was thrown" {
	dies uncaught-exception promises_directly promises_directly
	assert_origin causes/messages.cc out_of_stock
	dies uncaught-exception promises broken_promise
	assert_field '.crash | [.kind, .reason, .message] | join(" ")' "uncaught-exception noexcept no stock"
	assert_summary "stopped at noexcept in promises$"
}

@test "a function that made no promise is not blamed for an exception that passes it" {
	dies uncaught-exception out_of_stock promises_nothing
	assert_field .crash.reason null
	dies uncaught-exception out_of_stock hosts_promise
	assert_summary "stopped at noexcept in hosts_promise, or in a function that is inlined there$"
}

@test "a stack that runs out in inlined code of the standard library blames the function that holds it" {
	dies stack-overflow sinks sinks_in_thread
	assert_field '.threads[0].frames[0] | .inlined and (.function | startswith("std::"))' true
}

@test "a pure virtual call and a thread that was not joined are no uncaught exceptions" {
	dies abort Shape::describe pure_in_handler
	assert_field '.crash | [.reason, .exception_type] | tojson' '["pure-virtual-call",null]'
	dies abort unjoined unjoined
	assert_summary "without join"
}

@test "an assertion of libstdc++ gives the text that it printed, and blames the caller" {
	dies assertion index_past index_past
	assert_field .crash.reason library-assertion
	assert_field .crash.message "$(cat log)"
	assert_origin causes/messages.cc index_past
}

@test "AddressSanitizer's report, from a library of its own and from within the program" {
	need clang
	for compiler in gcc clang; do
		build "$compiler" causes/misuse.c -O1 -g -fsanitize=address
		sanitized read_freed
		assert_printed "^AddressSanitizer: heap-use-after-free on address 0x[0-9a-f]+$"
		assert_origin causes/misuse.c read_freed
		sanitized free_twice
		assert_printed "double-free"
		sanitized print_past
		assert_printed "heap-buffer-overflow"
		sanitized give_up
		assert_field '.crash | [.reason, .message] | tojson' '[null,null]'
	done
}

@test "AddressSanitizer's report in a stripped program" {
	build gcc causes/misuse.c -O1 -fsanitize=address -static-libasan -rdynamic -s
	need_kernel_cores
	crash prlimit --core=400000000 env "ASAN_OPTIONS=$ASAN_OPTIONS_OF_CRASH" ./exe read_freed
	walk core
	rm core
	assert_printed heap-use-after-free
}

@test "UndefinedBehaviorSanitizer's report, and its trap" {
	build gcc causes/misuse.c -O1 -g -fsanitize=undefined -fno-sanitize-recover=all
	sanitized add
	assert_field .crash.reason sanitizer
	assert_regex "$(field .crash.message)" "^UndefinedBehaviorSanitizer: .*integer overflow"
	need clang
	build clang causes/misuse.c -O1 -g -fsanitize=undefined -fsanitize-trap=undefined
	dies trap add add
	assert_field '.crash | [.reason, .message] | join(": ")' "sanitizer: integer overflow in an addition"
}
