# make bench-values: --print against gdb, and how --args grows with functions and frames.
# make check-values-cross: globals and thread-locals on each architecture for which Debian 12 has a cross compiler. It
# needs the packages that `make cross-packages` lists, and downloads two kernels and sid's qemu-user through apt.

BUILD_PACKAGES += libcapstone-dev
BENCH_PARTS += bench-values

CROSS_PACKAGES = qemu-user qemu-system-x86 qemu-system-misc cpio \
	$(addprefix gcc-12-multilib-,s390x-linux-gnu mips64-linux-gnuabi64 mips64el-linux-gnuabi64) \
	$(addprefix gcc-,$(addsuffix -linux-gnu,aarch64 alpha arc hppa i686 m68k mips mipsel mipsisa32r6 mipsisa32r6el powerpc \
		powerpc64 powerpc64le riscv64 s390x sh4 sparc64) \
		$(addsuffix -linux-gnuabi64,mips64 mips64el mipsisa64r6 mipsisa64r6el) \
		arm-linux-gnueabi arm-linux-gnueabihf x86-64-linux-gnux32) \
	$(patsubst %,libc6-dev-%-cross,alpha arm64 armel armhf hppa i386 m68k mips mips64 mips64el mips64r6 mips64r6el mipsel \
		mipsr6 mipsr6el powerpc ppc64 ppc64el riscv64 s390x sparc64 x32)

.PHONY: bench-values check-values-cross cross-packages

bench-values: $(PROGRAMS) $(BUILD)/bench-measure
	python3 -B bench/values.py $(BUILD) $(BENCH_DIR)

cross-packages:
	@echo $(CROSS_PACKAGES)

check-values-cross: $(PROGRAMS)
	BUILD=$(BUILD) test/run test/cross/values.bats

$(BUILD)/test/tools/count_steps: TEST_LDFLAGS = -Wl,--wrap=dwarf_siblingof
