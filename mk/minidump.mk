# make bench-minidump: Chromium's own minidump, beside lldb.

TEST_PACKAGES += chromium lldb
BENCH_PACKAGES += chromium
BENCH_PARTS += bench-minidump

.PHONY: bench-minidump

bench-minidump: $(PROGRAMS)
	python3 -B bench/minidump.py $(BUILD)/corewalk test/support/crash_chromium
