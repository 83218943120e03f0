# make soak [SOAK_COUNT=900000] [SOAK_SEED=1] [SOAK_SECONDS=0] damages real cores and their files: see docs/testing.md.
# make soak-sanitized [SOAK_COUNT=100000] does so under ASan and UBSan, in the build of `make fuzz`.
# make soak-coverage [SOAK_COUNT=20000] says how many of the lines such a run reaches.
# With FINDING=FILE, the first two run that one input again.

SOAK = $(BUILD)/test/soak/soak
SOAK_HOME ?= $(BUILD)/soak
SOAK_SEED ?= 1
SOAK_SECONDS ?= 0
SOAK_WRAPPED = image_from_file thread_start memory_read_some memory_read_dumped memory_peek memory_view memory_read memory_uint \
	memory_word memory_load memory_string
SOAK_COVERAGE = $(BUILD)/coverage

# $(call soak_with,BUILD,NAME,COUNT).
soak_with = ASAN_OPTIONS=allocator_may_return_null=1:handle_abort=1:quarantine_size_mb=16:malloc_context_size=2 \
	UBSAN_OPTIONS=print_stacktrace=1 $(1)/test/soak/soak $(SOAK_HOME)/inputs \
	$(or $(FINDING),$(SOAK_HOME)/$(2)-$(SOAK_SEED) $(2)-$(SOAK_SEED) $(or $(SOAK_COUNT),$(3)) $(SOAK_SECONDS))

.PHONY: soak soak-sanitized soak-coverage soak-inputs soak-program

check soak-program: $(SOAK)

$(SOAK): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard test/soak/*.c)) $(BUILD)/libsupport.a $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(SOAK_WRAPPED:%=-Wl,--wrap=%) $^ $(LIBS) -o $@

soak-inputs:
	test/soak/make-inputs $(SOAK_HOME)/inputs

soak: soak-inputs $(SOAK)
	$(call soak_with,$(BUILD),plain,900000)

soak-sanitized: soak-inputs
	$(MAKE) soak-program $(FUZZ_VARIABLES)
	$(call soak_with,$(FUZZ_BUILD),sanitized,100000)

soak-coverage: soak-inputs
	$(MAKE) soak-program BUILD=$(SOAK_COVERAGE) CFLAGS='-O0 --coverage'
	rm -rf $(SOAK_HOME)/coverage-$(SOAK_SEED) && find $(SOAK_COVERAGE) -name '*.gcda' -delete
	$(call soak_with,$(SOAK_COVERAGE),coverage,20000)
	test/soak/coverage $(SOAK_COVERAGE)/obj $(SOURCES)
