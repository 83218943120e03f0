# make check-hosts: builds corewalk for a big-endian and a 32-bit host, and compares their reports with this host's.
# It needs qemu-user, gcc-s390x-linux-gnu and gcc-i686-linux-gnu, and downloads Debian's libraries into the build folder.

TEST_PACKAGES += xz-utils

.PHONY: check-hosts

check-hosts: $(BUILD)/corewalk
	+scripts/check-host $(BUILD) s390x s390x-linux-gnu $(filter %-dev,$(BUILD_PACKAGES))
	+scripts/check-host $(BUILD) i386 i686-linux-gnu $(filter %-dev,$(BUILD_PACKAGES))
