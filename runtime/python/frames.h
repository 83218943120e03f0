/* One of Python's frames, on a thread or in a generator. */
#pragma once

#include "runtime/python/objects.h"
#include "runtime/runtime.h"

/* What is read once of a code object. */
struct python_code {
	uint64_t address;
	const char *name, *file;
	bool is_library; /* the standard one */
	uint32_t first_line;
	struct bytes line_table;
	struct map by_instruction, by_line; /* locations */
	struct python_slots *slots;         /* private to variables.c */
};

struct python_frame {
	uint64_t address;
	struct python_code *code;
	const struct location *location; /* frames on one line share it */
	int64_t instruction;             /* the index of the one that it stands at; negative before the first */
	uint64_t instructions;           /* their address */
};

enum python_frame_kind {
	PYTHON_FRAME_DAMAGED,
	PYTHON_FRAME_ENTRY,  /* from 3.12 on, each call of the evaluation loop links one in, which lies on its stack */
	PYTHON_FRAME_HIDDEN, /* it is still being set up, or is the interpreter's own; tracebacks leave it out */
	PYTHON_FRAME_SHOWN,
};

/* Fills in the frame for the last two. */
enum python_frame_kind python_frame_read(struct python *python, uint64_t address, struct python_frame *frame);

/* The object that a word among a frame's variables or operands refers to, or 0. */
uint64_t python_slot(struct python *python, uint64_t slots, int64_t index);

/* Where the operands of a suspended frame end. Before 3.11 it is 0 in a frame that a call of the loop runs. */
uint64_t python_operands_end(struct python *python, uint64_t frame);
