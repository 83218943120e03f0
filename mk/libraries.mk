# The libraries that the programs link.
#
# They are shared, so that a distribution's updates reach them. `make LINK=archives` starts a little sooner.

BUILD_PACKAGES += libelf-dev libdw-dev libiberty-dev libzstd-dev liblzma-dev liblz4-dev zlib1g-dev libmd-dev \
	libdebuginfod-dev libjson-c-dev libxxhash-dev

LINK ?= shared
LINK_FLAGS.archives = -Wl,-Bstatic
LINK_FLAGS.shared =
# From Debian 13 on, the archive of lz4 needs that of xxHash.
ARCHIVE_LIBS.archives = $(filter /%,$(shell $(CC) -print-file-name=libxxhash.a))

# ISA-L inflates twice as fast as zlib, and unlike libdeflate it can stop and go on. Debian has none for i386.
INFLATE ?= $(if $(filter i386-%,$(shell $(CC) -print-multiarch 2>/dev/null || dpkg --print-architecture)-),zlib,isal)
SOURCES := $(filter-out base/deflate/%,$(SOURCES)) base/deflate/$(INFLATE).c
ifeq ($(INFLATE),isal)
BUILD_PACKAGES += libisal-dev
INFLATE_LIBS = -lisal
$(BUILD)/obj/cmd/on_demand.o: ALL_CPPFLAGS += -DWITH_ISAL
endif

# Debian has no archive of ISA-L or of Zydis.
LIBS = -Wl,--as-needed -Wl,--push-state $(LINK_FLAGS.$(LINK)) -ldw -lelf -liberty -ljson-c -lzstd -llzma -llz4 \
	-lmd -lz $(ARCHIVE_LIBS.$(LINK)) -lresolv -Wl,--pop-state $(INFLATE_LIBS) $(ZYDIS_LIBS) -pthread $(LDLIBS)

# corewalk loads these at their first call: see cmd/on_demand.c. corewalk-hook, which is in the same package, links them
# all, so dpkg-shlibdeps finds them.
ON_DEMAND = dw elf json-c lz4 lzma md resolv z zstd $(filter isal,$(INFLATE))
SOURCES := $(filter-out cmd/on_demand.c,$(SOURCES))
ifeq ($(LINK),shared)
$(BUILD)/corewalk: $(BUILD)/obj/cmd/on_demand.o $(BUILD)/obj/sonames.o
endif

$(BUILD)/obj/sonames.o: mk/libraries.mk | $(filter deps ci-deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	for name in $(ON_DEMAND); do \
		LC_ALL=C readelf -d "$$($(CC) $(LDFLAGS) -print-file-name=lib$$name.so)" | \
			sed -n "s/.*(SONAME).*\[\(.*\)\]/const char soname_$$(echo $$name | tr - _)[] = \"\1\";/p"; \
	done | $(CC) $(CFLAGS) -x c -c - -o $@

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
