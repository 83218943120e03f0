/* A HotSpot VM, and the tables in which it describes its own structures (gHotSpotVMStructs and its kin). */
#pragma once

#include "runtime/hotspot/machines.h"
#include "runtime/managed.h"

enum {
	VM_WORD = 8
};

/* The exported variables that lead to the tables. */
extern const char *const vm_anchors[];
enum {
	VM_ANCHOR_COUNT = 16
};

struct vm {
	struct process *process;
	struct arena *arena;
	struct module *module; /* libjvm, or NULL */
	const struct vm_machine *machine;
	unsigned version;   /* 17 */
	struct map fields;  /* by a key of "Type::_field" */
	struct map numbers; /* the sizes of types and the values of constants, by a key of the name */

	/* What the files of this folder have worked out, each private to its file. */
	struct map methods, blobs, classes, locations;
	uint64_t spent; /* see managed_spend() */
	struct vm_heap *heap;
	struct vm_threads *threads;
};

/* Reads and checks the tables. `anchors` has the address of each of vm_anchors. NULL after a warning. */
struct vm *vm_open(struct process *process, struct module *module, const uint64_t *anchors);

/* Fields are named "Type::_field", as in the newest version that has them. A static one has the object 0. */
bool vm_has(const struct vm *vm, const char *field);

/* Where the field is, or 0 if this version lacks it. */
uint64_t vm_address(const struct vm *vm, uint64_t object, const char *field);

/* Its value, or 0 if it cannot be had. */
uint64_t vm_read(const struct vm *vm, uint64_t object, const char *field);
int64_t vm_read_signed(const struct vm *vm, uint64_t object, const char *field);

/* The size of a type or the value of a constant, or 0. */
uint64_t vm_number(const struct vm *vm, const char *name);

/* Whether a boolean option such as UseCompressedOops is there and on. This takes a pass over all options. */
void vm_flags(const struct vm *vm, const char *const *names, size_t count, bool *values);

/* The next number of a compressed stream. */
uint32_t vm_stream_uint(const struct vm *vm, struct reader *reader);

static inline uint64_t vm_word(const struct vm *vm, uint64_t address)
{
	return managed_read(vm->process, address, VM_WORD);
}
