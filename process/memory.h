/* The crashed process's memory. A read gives the core's bytes, or a module's where the kernel left a clean page out,
 * or a reason. It never invents a byte. */
#pragma once

#include "process/mappings.h"

/* Whether the process could run code at the address. */
bool memory_is_code(struct process *process, uint64_t address);

/* Reads as many bytes as are there without a gap, and returns how many. */
size_t memory_read_some(struct process *process, uint64_t address, void *buffer, size_t size);

/* The same from the core alone, without opening any file. */
size_t memory_read_dumped(struct process *process, uint64_t address, void *buffer, size_t size);

/* Reads all the bytes, or says why not. */
enum memory_gap memory_read(struct process *process, uint64_t address, void *buffer, size_t size);

/* For a few bytes whose neighbours nobody will ask for: memory_read_dumped() without reading their whole page. */
size_t memory_peek(struct process *process, uint64_t address, void *buffer, size_t size);

/* The bytes from the address to its page's end at most, without a copy. They are valid until the next read. */
struct bytes memory_view(struct process *process, uint64_t address);

/* A number of 1 to 8 bytes, and an address-sized one. */
bool memory_uint(struct process *process, uint64_t address, size_t size, uint64_t *value);
bool memory_word(struct process *process, uint64_t address, uint64_t *value);

/* A copy in the arena of as many bytes as are there without a gap. `size` may come from the core. */
struct bytes memory_load(struct process *process, uint64_t address, uint64_t size);

/* A copy of the string at the address, cut at `limit` bytes. NULL if a gap comes before its end. */
char *memory_string(struct process *process, uint64_t address, size_t limit);

/* Says why the word at the address cannot be read: "`what` at 0x... is not mapped". */
const char *memory_explain(struct process *process, const char *what, uint64_t address);
