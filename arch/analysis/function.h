/* The analysis of a whole function from its entry, into intervals of addresses with one row each. */
#pragma once

#include "arch/analysis/bounds.h"

struct interval {
	struct span span;
	const struct row *by_sp, *by_frame; /* the same row with the CFA from sp and from another register, or NULL */
	bool prefer_frame;
	bool outlasts_helper; /* it is the call of a helper that leaves alone whatever the rows use */
};

struct function {
	struct bounds bounds;
	bool proven;                    /* the code itself shows that `entry` is a function's entry */
	bool has_frame;                 /* and it makes calls */
	bool complete;                  /* whatever has no interval is padding, data or an exception's landing pad */
	VEC(struct interval) intervals; /* by address; none if the code contradicts itself or the guess */
};

/* Analyses the function the first time, and keeps the result. It empties the analyzer's scratch arena. */
const struct function *function_analyze(struct analyzer *analyzer, const struct bounds *bounds);

static inline bool interval_has_row(const struct interval *interval)
{
	return interval && (interval->by_sp || interval->by_frame);
}

/* The interval that holds the address, or NULL if no way was found to it. */
const struct interval *function_interval(const struct function *function, uint64_t address);
