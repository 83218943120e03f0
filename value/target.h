/* What a number without a type may be. */
#pragma once

#include "process/process.h"

/* The variable or function at the address, as "name" or "name+8"; or NULL. */
const char *target_symbol(struct process *process, uint64_t address);

/* For a number that is no valid address: `the text "AAAAAAAA"`, or the poison that it is. Otherwise NULL. */
const char *target_of_bad_address(struct process *process, uint64_t number);

/* What a register's contents point at: a symbol, a text, a stack, a mapping; or what they spell. Otherwise NULL. */
const char *target_describe(struct process *process, uint64_t number);
