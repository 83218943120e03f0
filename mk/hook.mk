# corewalk-hook's library, and make check-hook, which runs it under Debian's kernel in QEMU.

BUILD_PACKAGES += libseccomp-dev
TEST_PACKAGES += zstd
CI_PACKAGES += qemu-system-x86 busybox-static cpio procps time

$(BUILD)/corewalk-hook $(BUILD)/test/unit/hook_guards $(BUILD)/test/tools/without_tmpfile: LIBS += -lseccomp

.PHONY: check-hook

check-hook: $(PROGRAMS)
	BUILD=$(BUILD) test/guest/run
