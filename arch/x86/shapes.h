/* What skimming needs to know of an x86 instruction follows from its start: the bytes before its displacement and its
 * immediates. Compilers use few starts, so one that was decoded once is remembered, for the rest of the process.
 * Only the first thread may call these. */
#pragma once

#include "arch/decoder.h"

/* Fills in an instruction that is all zeros, without effects. False if its start is not known. */
bool shapes_recall(const struct encoded *code, struct instruction *instruction);

/* The caller vouches that the bytes behind the start change nothing but a direct branch's target. */
void shapes_remember(const struct encoded *code, unsigned start_size, const struct instruction *instruction);
