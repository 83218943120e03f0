# make bench-values: --print against gdb, and how --args grows with functions and frames.
# make check-values-cross: globals and thread-locals on each architecture that has a cross compiler and qemu-user.

BUILD_PACKAGES += libcapstone-dev
BENCH_PARTS += bench-values

.PHONY: bench-values check-values-cross

bench-values: $(PROGRAMS) $(BUILD)/bench-measure
	python3 -B bench/values.py $(BUILD) $(BENCH_DIR)

check-values-cross: $(PROGRAMS)
	BUILD=$(BUILD) test/run test/cross/values.bats

$(BUILD)/test/tools/count_steps: TEST_LDFLAGS = -Wl,--wrap=dwarf_siblingof
