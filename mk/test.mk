# make check [TESTS='test/bats/NAME.bats build/test/unit/NAME']
# make check-sanitized: the same under ASan and UBSan, in a build of its own.
# make check-threads: those in which corewalk runs several threads, under ThreadSanitizer.
# make check-release: what .ci/run has no time for. It needs root.
#
# Each file in test/unit is a program of unit tests, and each in test/tools a program that bats tests run.
# Both link whatever they use of test/support.

TEST_PACKAGES += bats bats-assert bats-support jq python3 python3-jsonschema gdb g++ clang lld binutils libc6-dbg man-db xz-utils

SUPPORT = $(BUILD)/libsupport.a
UNITS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/unit/*.c))
TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/tools/*.c))
TESTS ?= $(wildcard test/bats/*.bats) $(UNITS)
THREADED_TESTS += test/bats/cache.bats test/bats/files.bats test/bats/live.bats test/bats/stack_tops.bats
SANITIZE = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -DARENA_SHARED_SIZE=0

.PHONY: check check-programs sanitized-programs check-sanitized check-threads check-release

$(SUPPORT): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard test/support/*.c))
	@rm -f $@
	@$(AR) qcs $@ $^

$(UNITS) $(TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(TEST_LDFLAGS) $^ $(LIBS) -o $@

# A sanitizer's own exit status would be 1, which is one of ours. Up to gcc 13, its interceptor can misread the
# thread-local block of a library that was loaded on demand, and the search for leaks then crashes.
check: $(PROGRAMS) $(TOOLS) $(filter $(UNITS),$(TESTS))
	@scripts/check-layers
	@BUILD=$(BUILD) ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1:intercept_tls_get_addr=0 \
		UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 test/run $(TESTS)

check-programs: $(PROGRAMS) $(TOOLS) $(UNITS)

sanitized-programs:
	$(MAKE) check-programs BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

check-release:
	$(MAKE) check-sentry
	$(MAKE) check-journal

check-sanitized:
	$(MAKE) check BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

check-threads:
	TSAN_OPTIONS=exitcode=99:allocator_may_return_null=1 $(MAKE) check BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread' \
		TESTS='$(THREADED_TESTS)'

$(BUILD)/test/tools/starve: TEST_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=thread_start
