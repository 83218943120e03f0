/* Where the fields of the runtime's structures are, as its own descriptions of their types say. */
#pragma once

#include "runtime/go/table.h"

enum {
	GO_MAX_G_SIZE = 2048,
	GO_NO_FIELD = INT32_MAX, /* for one that not every version has */
};

/* Offsets in bytes, with the runtime's names. */
struct go_layout {
	uint32_t g_size;
	struct {
		uint32_t stack, panic, m, syscallsp, syscallpc, atomicstatus, goid, waitreason, gopc, startpc, waiting;
		uint32_t sig, sigcode0, sigcode1, sigpc;
		uint32_t sp, pc, self, lr; /* within its `sched`, but counted from the g's start */
	} g;
	struct {
		uint32_t arg, link, recovered, goexit, repanicked;
	} panic;
	struct {
		uint32_t g, elem, c;
	} sudog;
	struct {
		uint32_t qcount, dataqsiz;
	} channel;
};

/* The runtime in one module. All but the table is read when it is first asked for. */
struct go {
	struct process *process;
	struct go_table table;
	bool layout_tried;
	const struct go_layout *layout;
	const char *library_root; /* the folder of the standard library's sources; NULL until needed */
};

/* NULL if the descriptions are missing or do not fit, which a warning then says. */
const struct go_layout *go_layout(struct go *go);

/* A word of a structure in memory. 0 if it cannot be read, or if `record` is 0. */
uint64_t go_word(const struct go *go, uint64_t record, uint64_t offset);

/* The same for a number of `size` bytes. */
uint64_t go_number(const struct go *go, uint64_t record, uint64_t offset, size_t size);
