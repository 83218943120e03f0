/* What is known or guessed of where a function lies. */
#pragma once

#include "arch/analysis/analyzer.h"

struct bounds {
	uint64_t entry;
	struct span parts[2]; /* the one with the entry, and the cold one if there is one */
	bool alternate_mode;
	bool tentative;   /* the entry is a guess: give up at the first sign against it */
	bool direct_only; /* other functions may lie within, so leave the code alone that no direct jump leads to */
	bool stubs;       /* it is a table of stubs, each of which is an entry */
};
