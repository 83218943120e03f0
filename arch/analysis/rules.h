/* From a state to a row. */
#pragma once

#include "arch/analysis/state.h"

/* A row in the making. Two that are equal have the same bytes. */
struct rules {
	struct rule cfa;
	struct rule registers[DECODER_LINK + 1];
};

/* For a state that counts from the function's entry, and with the CFA found through the register `base`.
 * False if that cannot be done, or if the return address is lost. */
bool rules_from_entry(const struct interpreter *interpreter, const struct state *state, unsigned base,
		      struct rules *rules);

/* For the place where a run began in mid-function, given the state at which it has left the function for
 * `return_address`. */
bool rules_from_exit(const struct interpreter *interpreter, const struct state *state, struct symbolic return_address,
		     struct rules *rules);

const struct row *rules_finish(const struct analyzer *analyzer, const struct rules *rules);

/* Whether the row needs no register that a call destroys, so that it serves for a return address. */
bool row_survives_call(const struct analyzer *analyzer, const struct row *row);
