/* The crashed process's memory. A read gives the core's bytes, or a module's where the kernel left a clean page out,
 * or a reason. It never invents a byte. */
#pragma once

#include "base/map.h"
#include "base/reader.h"
#include "base/vec.h"

struct core;

enum {
	MEMORY_PAGE_SIZE = 4096, /* the unit of reading, whatever the target's pages are */
	MEMORY_CACHED_PAGES = 32,
};

/* Why a read of the crashed process's memory gave nothing. */
enum memory_gap {
	MEMORY_PRESENT,    /* it did not */
	MEMORY_UNMAPPED,   /* the process had nothing there */
	MEMORY_NOT_DUMPED, /* it had, but the core leaves it out and no file holds it */
	MEMORY_TRUNCATED,  /* the core ends before it */
	MEMORY_NOT_KEPT,   /* it went by in a stream */
};

struct mapping {
	uint64_t start, end;
	uint64_t offset, dumped; /* the core has the first `dumped` bytes at `offset`, unless it is truncated */
	uint32_t flags;          /* PF_R, PF_W and PF_X */
	bool flags_known;        /* false where only NT_FILE lists the mapping, as in gcore's cores */
	const char *path;        /* the mapped file as the core names it, or NULL */
	uint64_t file_offset;
	struct module *module; /* or NULL */
};

/* Part or all of one page. */
struct memory_page {
	uint64_t start;
	struct bytes bytes;
	uint8_t *buffer;
};

struct memory {
	VEC(struct mapping) mappings; /* by address, and without overlaps */
	struct memory_page cache[MEMORY_CACHED_PAGES];
	bool recording;
	struct map served; /* while recording: the address of each page that was read from the core, to its mapping */
};

/* Builds the mappings from the segments and NT_FILE. */
void memory_open(struct core *core, bool recording);

/* The mapping that holds the address, or NULL. */
struct mapping *memory_mapping(const struct core *core, uint64_t address);

/* The mapping that holds the address, or else the next above it, or NULL. */
struct mapping *memory_mapping_from(const struct core *core, uint64_t address);

/* Whether the process could run code at the address. */
bool memory_is_code(struct core *core, uint64_t address);

/* Reads as many bytes as are there without a gap, and returns how many. */
size_t memory_read_some(struct core *core, uint64_t address, void *buffer, size_t size);

/* The same from the core alone, without opening any file. */
size_t memory_read_dumped(struct core *core, uint64_t address, void *buffer, size_t size);

/* Reads all the bytes, or says why not. */
enum memory_gap memory_read(struct core *core, uint64_t address, void *buffer, size_t size);

/* A number of 1 to 8 bytes, and an address-sized one. */
bool memory_uint(struct core *core, uint64_t address, size_t size, uint64_t *value);
bool memory_word(struct core *core, uint64_t address, uint64_t *value);

/* A copy in the arena of as many bytes as are there without a gap. `size` may come from the core. */
struct bytes memory_load(struct core *core, uint64_t address, uint64_t size);

/* A copy of the string at the address, cut at `limit` bytes. NULL if a gap comes before its end. */
char *memory_string(struct core *core, uint64_t address, size_t limit);

/* Says why the word at the address cannot be read: "`what` at 0x... is not mapped". */
const char *memory_explain(struct core *core, const char *what, uint64_t address);
