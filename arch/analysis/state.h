/* What is known of the registers and the stack at an instruction, in terms of their values where the analysis began. */
#pragma once

#include "arch/analysis/callee.h"

/* A symbol below DECODER_REGISTERS is the value that this register had at the beginning. */
enum {
	SYMBOL_ZERO = DECODER_ZERO, /* for constants */
	SYMBOL_UNKNOWN = DECODER_OTHER,
	SYMBOL_ALIGNED, /* sp, just after it was rounded down */
	SYMBOL_STALE,   /* what a call left in the link register */
	SYMBOL_LOADED,  /* from here on: the words that `loads` names, as they were at the beginning */
};

enum {
	MAX_SLOTS = 36
};

/* symbol + offset */
struct symbolic {
	uint32_t symbol;
	int32_t offset;
};

struct slot {
	struct symbolic address, value;
};

struct state {
	struct symbolic registers[DECODER_OTHER + 1];
	uint8_t limit;   /* the register that sp was last compared with, or DECODER_OTHER */
	bool overflowed; /* a store had to be dropped */
	uint8_t slot_count;
	struct slot slots[MAX_SLOTS]; /* the stack's words that hold something of the caller's, the oldest first */
};

struct interpreter {
	struct analyzer *analyzer;
	bool alternate_mode;
	bool mid_function;          /* it began there, so any register or word may hold something of the caller's */
	VEC(struct symbolic) loads; /* the addresses of the words that have symbols */
};

static inline bool value_equal(struct symbolic left, struct symbolic right)
{
	return left.symbol == right.symbol && left.offset == right.offset;
}

static inline struct symbolic value_of(unsigned symbol)
{
	return (struct symbolic){symbol, 0};
}

static inline struct symbolic state_sp(const struct interpreter *interpreter, const struct state *state)
{
	return state->registers[interpreter->analyzer->machine->sp];
}

void state_begin(const struct interpreter *interpreter, struct state *state);

/* The word at an address. */
struct symbolic state_load(struct interpreter *interpreter, const struct state *state, struct symbolic address);

/* Runs an instruction. `taken` is for a conditional one. Of a call, this leaves out what the callee does. */
void state_step(struct interpreter *interpreter, struct state *state, const struct instruction *instruction,
		uint64_t address, bool taken);

/* Runs the callee of the call that ends at `next`. */
void state_call(struct interpreter *interpreter, struct state *state, struct callee callee, uint64_t next);

/* Keeps of `into` what also holds in `other`, and returns whether that changed it. */
bool state_merge(struct state *into, const struct state *other);

/* The frame pointer: one of the decoder's frame registers that points into the stack, or DECODER_OTHER. */
unsigned state_frame_register(const struct interpreter *interpreter, const struct state *state);

/* Whether two ways to one instruction cannot both be real: their frames differ, and nothing allows for that. */
bool state_conflicts(const struct interpreter *interpreter, const struct state *left, const struct state *right);

/* Whether a slot has the value, or one of a set of registers. */
bool state_holds(const struct state *state, struct symbolic value, uint64_t registers);

/* Whether more has been taken off the stack than was put there. */
bool state_is_above_entry(const struct interpreter *interpreter, const struct state *state);

/* Whether a function could make a call in this state: it has a frame, which is aligned or holds the link register. */
bool state_call_is_sound(const struct interpreter *interpreter, const struct state *state);
