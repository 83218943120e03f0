/* What differs between architectures in the records of generated code. */
#pragma once

#include "process/process.h"

struct relocation_kind {
	uint16_t elf_machine, type;
	uint8_t size;
	bool is_distance;
};

/* NULL unless it is a relocation that debug sections use. */
const struct relocation_kind *jit_relocation_kind(uint16_t elf_machine, uint64_t type);

/* How libunwind counts on one architecture. */
struct dialect {
	uint16_t elf_machine;
	uint8_t instruction_size; /* 1 where instructions vary in length */
	uint8_t frame_pointer;
	uint8_t renumbered[8]; /* the DWARF numbers of its first registers, if they are others */
};

/* NULL for an architecture that is not described. */
const struct dialect *jit_dialect(uint16_t elf_machine);

/* Whether a 64-bit member of a structure lies at a multiple of 8. */
bool jit_aligns_wide_members(const struct process *process);

/* The address that a function returns which does nothing else, or 0. */
uint64_t jit_result_of_getter(struct process *process, uint64_t getter);
