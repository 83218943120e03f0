# The libraries that the programs link.
#
# Loading them as shared libraries would take longer than the walk of a small core, so their archives are linked.
# `make LINK=shared` is for distributions, whose updates of a library must reach its users.

BUILD_PACKAGES += libelf-dev libdw-dev libiberty-dev libzstd-dev liblzma-dev liblz4-dev zlib1g-dev libdeflate-dev \
	libdebuginfod-dev libjson-c-dev

LINK ?= archives
LINK_FLAGS.archives = -Wl,-Bstatic
LINK_FLAGS.shared =

# Debian has no archive of Zydis.
LIBS = -Wl,--as-needed -Wl,--push-state $(LINK_FLAGS.$(LINK)) -ldw -lelf -liberty -ljson-c -lzstd -llzma -llz4 \
	-ldeflate -lz -lresolv -Wl,--pop-state $(ZYDIS_LIBS) -pthread $(LDLIBS)

# Debian 12 has no Zydis for s390x. ZYDIS=source downloads and builds it. With ZYDIS=no, x86 cores get no code analysis
# and no faulting instruction.
ZYDIS ?= $(if $(shell $(CC) -dM -E - </dev/null 2>&1 | grep 'BYTE_ORDER__ __ORDER_BIG'),no,yes)
ifeq ($(ZYDIS),no)
SOURCES := $(filter-out arch/x86/decode.c,$(SOURCES))
ALL_CPPFLAGS += -DWITHOUT_ZYDIS
else ifeq ($(ZYDIS),source)
ZYDIS_LIBS = $(BUILD)/zydis/libZydis.a
# Zycore's headers stop at a processor that they do not list. Microsoft's name for a 64-bit one means nothing else here.
ZYDIS_FLAGS = -isystem $(BUILD)/zydis/include -D_M_ARM64
$(BUILD)/obj/arch/x86/decode.o: ALL_CPPFLAGS += $(ZYDIS_FLAGS)
$(BUILD)/obj/arch/x86/decode.o: $(ZYDIS_LIBS)
$(ZYDIS_LIBS): | $(filter deps,$(MAKECMDGOALS))
	scripts/fetch-zydis $(@D)
	for source in $(@D)/src/*.c; do $(CC) $(ZYDIS_FLAGS) -I$(@D)/src $(CFLAGS) -c $$source -o $$source.o || exit; done
	$(AR) rcs $@ $(@D)/src/*.o
else
BUILD_PACKAGES += libzydis-dev
ZYDIS_LIBS = -lZydis
endif

# libdw does not check the allocations of its hash tables, and those of an archive would be made to fail too.
$(BUILD)/test/tools/starve: override LINK = shared
