/* Code analysis: rows from machine code, for every architecture that has a decoder. docs/code-analysis.md has the
 * method. This header holds what its parts share; unwind/code.h is the interface. */
#pragma once

#include "arch/arch.h"
#include "arch/decoder.h"

struct span {
	uint64_t start, end;
};

static inline bool span_has(struct span span, uint64_t address)
{
	return address - span.start < span.end - span.start;
}

/* Where a call or a jump ends up, once PLT stubs and GOT slots are seen through. */
struct destination {
	uint64_t address;   /* with the mode bit; 0 if not known */
	bool linked;        /* it goes through a stub or a slot */
	bool bound;         /* `address` is certain, and not just the likely definition of a symbol yet to be bound */
	bool never_returns; /* going by its name */
};

/* Code that has been read ahead, within one page. */
struct code_window {
	uint64_t start;
	size_t size;
	uint8_t bytes[512];
};

struct analyzer {
	struct process *process;
	const struct machine *machine;
	const struct decoder *decoder;
	unsigned link;      /* the register, in the decoder's numbers, that stands for the return address */
	uint64_t preserved; /* a bit for each register that a callee keeps, without sp */

	/* What symbols and tables say. `extent` gives the function, or the part of one, that holds an address. */
	bool (*extent)(void *context, uint64_t address, struct span *span);
	struct destination (*resolve)(void *context, const struct instruction *branch);
	void *context;

	uint64_t budget;      /* how many more instructions may be looked at */
	struct arena scratch; /* for one question */
	struct map callees;
	struct map functions; /* by entry */
	struct map sweeps;
	struct code_window window;
};

/* Sets up all but the callbacks. The core's architecture must have a decoder. */
void analyzer_init(struct analyzer *analyzer, struct process *process);

/* Starts on a new question, and frees what the last one needed. */
void analyzer_begin(struct analyzer *analyzer, uint64_t budget);

/* Takes one instruction off the budget. False if that is used up. */
static inline bool analyzer_spend(struct analyzer *analyzer)
{
	if (!analyzer->budget)
		return false;
	analyzer->budget--;
	return true;
}

/* Takes off as much as `cost` instructions would, for work that needs memory. */
static inline void analyzer_charge(struct analyzer *analyzer, uint64_t cost)
{
	analyzer->budget -= min_u64(analyzer->budget, cost);
}

/* For encoded.elf_flags. */
uint32_t analyzer_flags_at(struct process *process, uint64_t address);

/* False where there is no instruction, or no budget. */
bool analyzer_decode(struct analyzer *analyzer, uint64_t address, bool alternate_mode, struct instruction *instruction);

/* The same for a pass that needs only sizes, branches, padding and literals. */
bool analyzer_skim(struct analyzer *analyzer, uint64_t address, bool alternate_mode, struct instruction *instruction);

/* A direct branch's target without the mode bit. */
static inline uint64_t analyzer_target(const struct analyzer *analyzer, const struct instruction *branch)
{
	return branch->target & ~(uint64_t)analyzer->machine->mode_bit;
}

static inline unsigned analyzer_alignment(const struct analyzer *analyzer, bool alternate_mode)
{
	return alternate_mode ? 2 : analyzer->decoder->alignment;
}

/* Whether control can go on to the next instruction. */
static inline bool falls_through(const struct instruction *instruction)
{
	return instruction->conditional || instruction->flow == FLOW_NEXT || instruction->flow == FLOW_CALL;
}

static inline bool is_direct_jump(const struct instruction *instruction)
{
	return instruction->flow == FLOW_JUMP && !instruction->indirect;
}
