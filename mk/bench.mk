# make bench [EU_STACK=/a/newer/eu-stack] [SCALE=10] [BENCH='--only small deep --no-streams']
# make bench-native runs the six native workloads alone. make bench-docs takes the median of three runs, and
# writes the table in docs/speed.md and the plot docs/speed.svg.
# EU_STACK is by default conda-forge's.
# The workloads take 4 GB in BENCH_DIR, and are made once.

BENCH_PACKAGES += elfutils gdb lldb g++ libc6-dbg python3 zstd jq time
BENCH_DIR ?= $(BUILD)/bench
BENCH_ROOT = $(BUILD)/bench-installed
EU_STACK ?= $$(scripts/script-toolchain elfutils=0.194)/bin/eu-stack

.PHONY: bench bench-native bench-docs bench-deps

bench-deps:
	@scripts/install-packages $(sort $(BUILD_PACKAGES) $(BENCH_PACKAGES))

$(BUILD)/bench-measure: $(BUILD)/obj/bench/measure.o
	$(CC) $(CFLAGS) $(LDFLAGS) -static $^ -o $@

# One at a time, so that none disturbs another's times. Each mk/bench-*.mk adds its target to BENCH_PARTS.
bench:
	@status=0; for part in bench-native $(BENCH_PARTS); do $(MAKE) $$part || status=1; done; exit $$status

bench-native bench-docs: $(PROGRAMS) $(BUILD)/bench-measure
	$(MAKE) install DESTDIR=$(BENCH_ROOT) >/dev/null
	python3 -B bench/bench.py --build $(BUILD) --programs $(BENCH_ROOT)$(PREFIX)/bin --folder $(BENCH_DIR) \
		$(if $(EU_STACK),--eu-stack "$(EU_STACK)") $(if $(filter bench-docs,$@),--runs 3 --docs docs) $(SCALE:%=--scale %) $(BENCH)
