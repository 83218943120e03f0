/* How HotSpot's generated code uses each architecture. */
#pragma once

#include "process/process.h"

/* A register plus an offset, or the word at that address. */
struct vm_operand {
	uint8_t base;
	bool load;
	int32_t offset;
};

/* One way to a frame's caller. */
struct vm_way {
	struct vm_operand pc, sp, fp;
};

/* Instructions at which a frame is half built or half gone. `code` is bytes in hex, of which ".." is any, and "|" is
 * where the pc stands. A list ends with NULL. */
struct vm_pattern {
	const char *code;
	struct vm_way way;
};

struct vm_machine {
	uint16_t elf_machine;
	uint8_t sp, fp;
	uint8_t method, bytecode, sender_sp; /* the interpreter's registers */
	int8_t bytecode_slot;                /* in words from an interpreted frame's fp */
	uint8_t leaf_padding;                /* what compiled code may push around a call of a C function */
	uint8_t color_shift; /* of a generational ZGC's pointers, whose colors are then inverted; or 0 */

	struct vm_way at_entry;
	struct vm_way on_the_way[4]; /* in an adapter, or in the interpreter before it has made a frame */

	const char *makes_interpreted_frame; /* ends where fp is the new frame's */
	uint8_t until_sender_saved;          /* bytes from there */
	const struct vm_pattern *interpreter, *compiled;

	/* The way out of a compiled method's prologue, of which `done` has run. `whole` is that of a whole frame. */
	struct vm_way (*in_prologue)(struct bytes done, struct vm_way whole);
	/* Where the call before the return address leads, or 0 if it is not a direct one. */
	uint64_t (*call_target)(struct process *process, uint64_t return_address);
};

/* NULL for an architecture that is not described. */
const struct vm_machine *vm_machine_of(const struct process *process);

/* Whether the code has the pattern with its "|" at the offset. */
bool vm_pattern_fits(const char *pattern, struct bytes code, size_t offset);
