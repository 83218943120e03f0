# make check-analysis: compares code analysis with the hidden tables of real libraries and programs, and fails below
# the figures that docs/code-analysis.md promises.

EXACT_LIBRARIES = /usr/lib/x86_64-linux-gnu /usr/aarch64-linux-gnu/lib
OTHER_LIBRARIES = $(foreach triplet,arm-linux-gnueabihf i686-linux-gnu mips64el-linux-gnuabi64 \
	powerpc-linux-gnu powerpc64-linux-gnu powerpc64le-linux-gnu riscv64-linux-gnu s390x-linux-gnu \
	sparc64-linux-gnu x86_64-linux-gnux32,/usr/$(triplet)/lib)
LARGE_PROGRAMS = /usr/bin/gdb /usr/bin/python3
libraries_in = $(foreach folder,$1,$(folder)/libc.so.6 $(folder)/libstdc++.so.6)

CI_PACKAGES += $(patsubst %,libstdc++6-%-cross,arm64 armhf i386 mips64el powerpc ppc64 ppc64el riscv64 s390x sparc64 x32)

.PHONY: check-analysis

# measure OPTIONS,FILES
measure = for file in $2; do $< $1 $$file || status=1; done

check-analysis: $(BUILD)/test/tools/analysis-accuracy
	@status=0; \
	$(call measure,--agree 99.5 --wrong 0.05,$(call libraries_in,$(EXACT_LIBRARIES)) $(LARGE_PROGRAMS)); \
	$(call measure,--agree 98 --wrong 0.2,$(call libraries_in,$(OTHER_LIBRARIES))); \
	$(call measure,--every-instruction --agree 99,$(call libraries_in,$(firstword $(EXACT_LIBRARIES))) $(LARGE_PROGRAMS)); \
	exit $$status
