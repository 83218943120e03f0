# make fuzz [FUZZ_SECONDS=300] runs every target in test/fuzz under ASan and UBSan; make fuzz-NAME runs one.
# A target starts from the files that test/fuzz/NAME.seeds, if there is such a script, writes into its working folder.
# Its corpus and findings stay in build/fuzz/corpus/NAME and build/fuzz/findings.

CI_PACKAGES += libclang-rt-dev

FUZZ_SECONDS ?= 300
FUZZ_NAMES := $(patsubst test/fuzz/%.c,%,$(wildcard test/fuzz/*.c))
FUZZ_PROGRAMS = $(FUZZ_NAMES:%=$(BUILD)/test/fuzz/%)
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_CC ?= clang
FUZZ_VARIABLES = BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'

.PHONY: fuzz fuzz-build fuzz-programs $(FUZZ_NAMES:%=fuzz-%)

fuzz: $(FUZZ_NAMES:%=fuzz-%)

fuzz-build:
	$(MAKE) fuzz-programs $(FUZZ_VARIABLES)

fuzz-programs: $(FUZZ_PROGRAMS)

$(FUZZ_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/libsupport.a $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: all fuzz-build
	@mkdir -p $(FUZZ_BUILD)/corpus/$* $(FUZZ_BUILD)/findings
	if [ -e test/fuzz/$*.seeds ]; then cd $(FUZZ_BUILD)/corpus/$* && \
		COREWALK=$(abspath $(BUILD))/corewalk $(CURDIR)/test/fuzz/$*.seeds; fi
	ASAN_OPTIONS=allocator_may_return_null=1 $(FUZZ_BUILD)/test/fuzz/$* -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
		-verbosity=0 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/findings/$*- $(FUZZ_BUILD)/corpus/$*
