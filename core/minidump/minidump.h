/* What the parts of the reader of Breakpad's and Crashpad's minidumps share. */
#pragma once

#include "core/minidump/container.h"
#include "core/minidump/machines.h"
#include "process/process.h"

/* A piece of the process's memory. It need not begin or end with a page. */
struct minidump_range {
	uint64_t start, end;
	uint64_t offset;
	uint32_t flags; /* PF_W for a stack, PF_X around a thread's pc */
};

struct minidump {
	struct process_source source;
	struct container container;
	const struct context_layout *layout;
	VEC(struct bytes) contexts;        /* by thread.first_note */
	VEC(struct minidump_range) ranges; /* by address and without overlaps, once the mappings are added */
};

/* threads.c: the machine, the threads with their stacks' ranges, and the signal. */
bool minidump_add_threads(struct minidump *dump, struct process *process, struct error *error);

/* memory.c */
void minidump_add_range(struct minidump *dump, uint64_t start, struct minidump_place place, uint32_t flags);
void minidump_add_mappings(struct minidump *dump, struct process *process);
size_t minidump_read(struct process_source *source, const struct mapping *mapping, uint64_t address, void *buffer,
		     size_t size);
enum memory_gap minidump_explain(struct process_source *source, const struct mapping *mapping, uint64_t address);

/* modules.c: a mapping for each module, where there is no list of mappings; and later the modules themselves. */
void minidump_map_modules(struct minidump *dump, struct process *process);
void minidump_add_modules(struct process_source *source, struct process *process);
