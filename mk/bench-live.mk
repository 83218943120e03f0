# make bench-live: how long --pid stops a process.

BENCH_PARTS += bench-live

.PHONY: bench-live

$(BUILD)/bench-stopwatch: $(BUILD)/obj/bench/programs/stopwatch.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -pthread -o $@

bench-live: $(PROGRAMS) $(BUILD)/bench-stopwatch
	python3 -B bench/live.py $(BUILD)/corewalk $(BUILD)/bench-stopwatch
