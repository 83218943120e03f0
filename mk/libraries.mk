# The libraries that the programs link.

BUILD_PACKAGES += libelf-dev libdw-dev libiberty-dev libzstd-dev liblzma-dev liblz4-dev zlib1g-dev libdeflate-dev \
	libzydis-dev libdebuginfod-dev libjson-c-dev

LIBS = -Wl,--as-needed -ldw -lelf -liberty -lZydis -ljson-c -lzstd -llzma -llz4 -ldeflate -lz -pthread $(LDLIBS)
