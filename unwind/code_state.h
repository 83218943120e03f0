/* The state behind unwind/code.h, for the files that implement it and for the program that measures them. */
#pragma once

#include "arch/analysis/function.h"
#include "arch/arch.h"

struct code {
	struct process *process;
	bool usable; /* the architecture has a decoder */
	struct analyzer analyzer;
	uint64_t budget;      /* of instructions, for all questions together */
	struct map places[2]; /* answers by return address, and by interrupted address */
	struct map calls;     /* by return address */
	struct map links;     /* destinations by stub or slot */
	struct map reaches;

	/* Where bounds come from; analyzer.extent belongs with these. `bounds` gives the `index`th function that may
	 * hold the address: static functions of one name make a cold part ambiguous. */
	bool (*bounds)(struct code *code, uint64_t address, unsigned index, struct bounds *bounds);
	struct span (*gap)(struct code *code, uint64_t address, struct span text);
};

/* Starts on a question, and ends it. code_begin() is false if there can be no answer. */
bool code_begin(struct code *code);
void code_end(struct code *code);

/* The callbacks, by symbols and FDEs. */
bool code_extent(void *code, uint64_t address, struct span *span);
bool code_bounds(struct code *code, uint64_t address, unsigned index, struct bounds *bounds);
struct span code_gap(struct code *code, uint64_t address, struct span text);
struct destination code_resolve(void *context, const struct instruction *branch);

/* The section of stubs that holds the address, or NULL. */
const struct section *code_stub_section(struct process *process, uint64_t address);

/* All code around the address: its section, or else its mapping. */
struct span code_text(struct process *process, uint64_t address);

/* The call that ends at the return address. */
bool code_decode_call(struct code *code, uint64_t return_address, bool alternate_mode, struct instruction *call);
