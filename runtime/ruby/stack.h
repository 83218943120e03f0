/* Ruby's execution contexts and their control frames. */
#pragma once

#include "runtime/script_stack.h"

struct ruby {
	struct script_reader reader;
	uint64_t symbols;   /* the table of the names of IDs, or 0: see objects.h */
	bool shows_rescues; /* its tracebacks have frames for rescue and ensure, and not just their lines */
};

/* `version` is such as "3.3". */
bool ruby_choose_layout(struct ruby *ruby, const char *version);

/* If a thread runs this context now: an address on the native stack that it runs on. Otherwise 0. */
uint64_t ruby_context_mark(struct ruby *ruby, uint64_t context);

/* Begins or goes on with a round through the threads of this context's ractor. Gives the context of each other one, and
 * then 0. */
struct ruby_round {
	uint64_t link;
	struct script_chain chain;
};
uint64_t ruby_next_context(struct ruby *ruby, uint64_t context, struct ruby_round *round);

/* NULL if its thread has none. */
const char *ruby_thread_name(struct ruby *ruby, uint64_t context);

/* Instructions are addresses in the interpreter's loop. This is one of them, or 0. */
uint64_t ruby_loop_address(struct ruby *ruby, uint64_t context);

void ruby_read_stack(struct ruby *ruby, uint64_t context, struct script_moment moment, struct script_stack *stack);
