# make bench [EU_STACK=/a/newer/eu-stack] [SCALE=10] [BENCH='--only small deep --no-streams']
# make bench-native runs the six native workloads alone. make bench-docs does too, and
# writes the table in docs/speed.md and the plot docs/speed.svg.
# The workloads take 4 GB in BENCH_DIR, and are made once.

BENCH_PACKAGES += elfutils gdb lldb g++ libc6-dbg python3 zstd jq time
BENCH_DIR ?= $(BUILD)/bench

.PHONY: bench bench-native bench-docs bench-deps

bench-deps:
	@scripts/install-packages $(sort $(BUILD_PACKAGES) $(BENCH_PACKAGES))

$(BUILD)/bench-measure: $(BUILD)/obj/bench/measure.o
	$(CC) $(CFLAGS) $(LDFLAGS) -static $^ -o $@

# One at a time, so that none disturbs another's times. Each mk/bench-*.mk adds its target to BENCH_PARTS.
bench:
	@status=0; for part in bench-native $(BENCH_PARTS); do $(MAKE) $$part || status=1; done; exit $$status

bench-native bench-docs: $(PROGRAMS) $(BUILD)/bench-measure
	python3 -B bench/bench.py --build $(BUILD) --folder $(BENCH_DIR) $(EU_STACK:%=--eu-stack %) \
		$(if $(filter bench-docs,$@),--docs docs) $(SCALE:%=--scale %) $(BENCH)
