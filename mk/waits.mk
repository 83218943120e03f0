# make check-waits [WAITS_ROOT=DIR]: 500 random graphs of locks, and 2,000 cores of healthy programs. The kernel must write
#   cores into the working folder. With WAITS_ROOT, the healthy programs run in that tree of another system, which needs root.
# make bench-waits: --heap on 2 GiB, and a ring of 5,000 threads.

TEST_PACKAGES += musl-tools libjemalloc2 libtcmalloc-minimal4 procps zstd
CI_PACKAGES += libc6-dev-i386
BENCH_PARTS += bench-waits

WAITS_FOLDER = $(if $(WAITS_ROOT),$(WAITS_ROOT)/tmp/check-waits,$(BUILD)/check-waits)
WAITS_CC = $(CC) -D_GNU_SOURCE -I$(CURDIR)/test/cores -O2 -pthread
WAITS_TESTS = $(CURDIR)/test/cores/waits

.PHONY: check-waits bench-waits

check-waits: $(PROGRAMS)
	mkdir -p $(WAITS_FOLDER)
	cd $(WAITS_FOLDER) && $(WAITS_CC) $(WAITS_TESTS)/graph.c -o graph && $(WAITS_CC) $(WAITS_TESTS)/busy.c -o busy
	cd $(WAITS_FOLDER) && $(WAITS_TESTS)/check-graphs $(abspath $(BUILD))/corewalk ./graph 500
	cd $(WAITS_FOLDER) && $(WAITS_TESTS)/check-healthy $(if $(WAITS_ROOT),--root $(WAITS_ROOT)) $(abspath $(BUILD))/corewalk ./busy \
		mixed=450 alone=400 perl=50 python=50 sqlite=50
	cd $(WAITS_FOLDER) && $(WAITS_TESTS)/check-healthy $(if $(WAITS_ROOT),--root $(WAITS_ROOT)) $(abspath $(BUILD))/corewalk ./busy \
		recursive=500 ordered=500
	rm -r $(WAITS_FOLDER)

$(BUILD)/bench-crowd: $(BUILD)/obj/bench/programs/crowd.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -pthread -o $@

bench-waits: $(PROGRAMS) $(BUILD)/bench-crowd $(BUILD)/bench-measure
	python3 -B bench/waits.py $(addprefix $(abspath $(BUILD))/,corewalk bench-crowd bench-measure)
