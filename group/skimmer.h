/* A report is mostly its frames, whose tree would take many times their size. A skimmer takes JSON a byte at a time,
 * and keeps for the parser only what lies above a depth. Each deeper value becomes 0. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	SKIMMER_LIMIT = 1 << 20 /* in bytes, of what is kept */
};

struct skimmer {
	char *text; /* with room for the limit and a NUL */
	uint64_t kept_depth;
	uint64_t most_values; /* at the kept depth, beyond which that is one less; 0 for any number */

	size_t size; /* one above the limit if there was more */
	uint64_t depth, values;
	bool in_string, escaped;
};

void skimmer_take(struct skimmer *skimmer, int character);

/* Whether what is kept ends so. It holds no spaces behind punctuation. */
bool skimmer_ends_with(const struct skimmer *skimmer, const char *text);
