# make deps demo     install what is needed, build, and walk the core of a program that crashes
# make deps check    the same for the tests
# Each file in mk/ adds one topic: its packages, its targets, and its part of `check` and `install`.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wconversion -Wshadow $(WERROR)
ALL_CPPFLAGS = -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 $(WARNINGS) $(CFLAGS)

LAYERS = base elf process locate core cfi arch symbolize value runtime unwind cause report group hook journal cmd
SOURCES := $(sort $(wildcard $(LAYERS:%=%/*.c) $(LAYERS:%=%/*/*.c) $(LAYERS:%=%/*/*/*.c)))
MAINS := $(wildcard cmd/corewalk*.c)
PROGRAMS = $(MAINS:cmd/%.c=$(BUILD)/%)
LIBRARY = $(BUILD)/libcorewalk.a

# Debian's packages: to build, for the demo and the tests, and for CI beyond those.
BUILD_PACKAGES = gcc libc6-dev
TEST_PACKAGES =
CI_PACKAGES = git clang-format clang-tidy shellcheck python3-flake8 python3-mypy

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS)

include $(sort $(wildcard mk/*.mk))

# `make -j deps check` must not build before the packages are there.
AFTER_DEPS = $(filter deps ci-deps,$(MAKECMDGOALS))

$(BUILD)/obj/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out $(MAINS),$(SOURCES)))
	@rm -f $@
	@$(AR) qcs $@ $^

$(PROGRAMS): $(BUILD)/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
