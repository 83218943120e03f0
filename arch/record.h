/* The frame record of RISC-V and LoongArch. The frame pointer is the CFA. Below it lie the return address and the
 * caller's frame pointer, or in a leaf from GCC only the latter. */
#pragma once

#include "cfi/row.h"

struct record_rows {
	struct row full, leaf;
};

#define RECORD_ROW(pointer, link, rule_count, ...)                                                                 \
	{                                                                                                          \
		.cfa = {.kind = RULE_REGISTER, .base = (pointer)}, .return_column = (link), .count = (rule_count), \
		.rules = (const struct rule[]){__VA_ARGS__},                                                       \
	}

/* The initializer, for use outside functions. */
#define RECORD_ROWS(pointer, link)                                                                              \
	{                                                                                                       \
		RECORD_ROW(pointer, link, 2, {.kind = RULE_AT_CFA, .column = (link), .offset = -8},             \
			   {.kind = RULE_AT_CFA, .column = (pointer), .offset = -16}),                          \
			RECORD_ROW(pointer, link, 1, {.kind = RULE_AT_CFA, .column = (pointer), .offset = -8}), \
	}

/* For arch.frame_pointer: the row that fits the frame, or NULL. */
const struct row *record_row(struct process *process, const struct registers *registers,
			     const struct record_rows *rows);
