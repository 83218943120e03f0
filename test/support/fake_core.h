/* Builds a core in memory, of any architecture. */
#pragma once

#include "core/core_file.h"
#include "test/support/blob.h"

struct fake_segment {
	uint64_t address, size;
	uint32_t flags;
	struct blob *contents;
};

struct fake_core {
	struct arena *arena;
	uint16_t elf_machine;
	struct encoding encoding;
	struct blob notes;
	VEC(struct fake_segment) segments;
	VEC(struct mapped_file) files;
	struct warnings warnings;
	struct error error;
};

struct fake_core *fake_core_new(struct arena *arena, uint16_t elf_machine, struct encoding encoding);
struct fake_core *fake_core_x86_64(struct arena *arena);

void fake_core_note(struct fake_core *fake, uint32_t type, struct bytes data);

/* A thread whose NT_PRSTATUS has these bytes as pr_reg. */
void fake_core_raw_thread(struct fake_core *fake, int32_t tid, int signal, struct bytes general);

/* A thread with the pc and the values in `registers`, laid out as the architecture's descriptor says. */
void fake_core_thread(struct fake_core *fake, int32_t tid, int signal, const struct registers *registers);

/* A mapping. What is put into the result is its dumped part; blob_pad() to `size` dumps all of it. */
struct blob *fake_core_map(struct fake_core *fake, uint64_t address, uint64_t size, uint32_t flags);

/* An entry of NT_FILE. */
void fake_core_file(struct fake_core *fake, uint64_t start, uint64_t end, uint64_t offset, const char *path);

/* Maps an ELF file of this machine as the kernel would, with nothing dumped. False if it cannot be read. */
bool fake_core_load(struct fake_core *fake, const char *path, uint64_t bias);

/* The core's file. */
struct bytes fake_core_bytes(struct fake_core *fake);

/* Opens that, or other bytes such as a part of it. NULL with fake->error set if that fails. */
struct process *fake_core_open(struct fake_core *fake);
struct process *fake_core_open_bytes(struct fake_core *fake, struct bytes bytes);
