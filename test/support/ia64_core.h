/* Builds the core of an IA-64 process with one thread, whose modules lie whole in the dumped memory. */
#pragma once

#include "arch/ia64/context.h"
#include "test/support/fake_core.h"

#define IA64_TEST_STORE 0x6000080000000000u /* the backing store */
#define IA64_TEST_STACK 0x60000ffffff00000u /* the memory stack, where sp starts out */

enum {
	IA64_TEST_MAPPING_SIZE = 0x4000,
	IA64_TEST_CODE = 0x2000, /* from a module's start to its first procedure */
	IA64_TEST_PROCEDURE_SIZE = 0x100,
};

struct ia64_core {
	struct fake_core *fake;
	uint64_t words[128]; /* pr_reg */
	struct blob *store, *stack;
};

/* Both stacks are mapped and full of zeros. */
struct ia64_core *ia64_core_new(struct arena *arena);

/* Adds a shared object that has a procedure for each list of descriptors. An empty list gets no entry in the table. */
struct blob *ia64_core_module(struct ia64_core *process, uint64_t start, const struct bytes *procedures, size_t count);

/* Sets the innermost frame: its address with the slot, the address of its r32, and its marker. */
void ia64_core_stop(struct ia64_core *process, uint64_t ip, uint64_t bsp, uint64_t cfm);

/* Adds the thread, with the words as they are now. */
void ia64_core_finish(struct ia64_core *process);

static inline uint64_t ia64_marker(uint64_t locals, uint64_t outputs)
{
	return locals << 7 | (locals + outputs);
}
