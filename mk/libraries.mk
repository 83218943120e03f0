# The libraries that the programs link.

BUILD_PACKAGES += libelf-dev libdw-dev libiberty-dev libzstd-dev liblzma-dev liblz4-dev zlib1g-dev libdeflate-dev \
	libdebuginfod-dev libjson-c-dev

LIBS = -Wl,--as-needed -ldw -lelf -liberty $(ZYDIS_LIBS) -ljson-c -lzstd -llzma -llz4 -ldeflate -lz -pthread $(LDLIBS)

# Zydis needs a little-endian host. With ZYDIS=no, x86 cores get no code analysis and no faulting instruction.
ZYDIS ?= $(if $(shell $(CC) -dM -E - </dev/null 2>&1 | grep 'BYTE_ORDER__ __ORDER_BIG'),no,yes)
ifeq ($(ZYDIS),no)
SOURCES := $(filter-out arch/x86/decode.c,$(SOURCES))
ALL_CPPFLAGS += -DWITHOUT_ZYDIS
else
BUILD_PACKAGES += libzydis-dev
ZYDIS_LIBS = -lZydis
endif
