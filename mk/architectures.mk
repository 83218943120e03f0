# make check-hosts: builds corewalk for a 32-bit and a big-endian host, and compares their reports with this host's.
# It needs qemu-user, gcc-i686-linux-gnu and gcc-s390x-linux-gnu, and downloads Debian's libraries into the build folder.

TEST_PACKAGES += xz-utils

HOST_LIBRARIES = $(filter %-dev,$(BUILD_PACKAGES))

.PHONY: check-hosts

check-hosts: $(BUILD)/corewalk
	+scripts/check-host $< $(BUILD)/hosts/i386 i686-linux-gnu $(filter-out libisal-dev,$(HOST_LIBRARIES))
	+ZYDIS=source scripts/check-host $< $(BUILD)/hosts/s390x s390x-linux-gnu $(filter-out libzydis-dev,$(HOST_LIBRARIES))
