/* The instructions that have certainly run, in this order, just before the one that a frame stands at. */
#pragma once

#include "symbolize/dwarf/die.h"
#include "value/activation.h"
#include "value/code.h"

enum {
	BLOCK_MAX_STEPS = 32
};

struct block_step {
	uint64_t address;
	struct instruction instruction;
};

struct straight_code {
	size_t count; /* the last is the frame's own */
	struct block_step steps[BLOCK_MAX_STEPS];
	bool has_unknown_entries; /* the function has an indirect jump, which may lead into the middle */
};

/* False if the frame's own instruction cannot be decoded. */
bool block_before(struct process *process, const struct activation *activation, const struct die *function,
		  uint64_t bias, struct straight_code *block);

/* The latest step before `position` that writes the register, or `position` itself if none does. */
size_t block_writer(const struct straight_code *block, size_t position, unsigned number);
