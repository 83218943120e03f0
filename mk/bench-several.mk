# make bench-several: many cores in one command.

BENCH_PARTS += bench-several

.PHONY: bench-several

bench-several: $(PROGRAMS) $(BUILD)/bench-measure
	python3 -B bench/several.py $(BUILD)/corewalk $(BUILD)/bench-measure
