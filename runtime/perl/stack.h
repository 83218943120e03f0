/* Perl's interpreters and their stacks of contexts. */
#pragma once

#include "runtime/script_stack.h"

/* `version` is such as "5.36". */
bool perl_choose_layout(struct script_reader *reader, const char *version);

/* The interpreter's innermost buffer for longjmp(), which lies on the native stack while it runs. It is 0 if that is no
 * interpreter. */
uint64_t perl_first_jump(struct script_reader *reader, uint64_t interpreter);
uint64_t perl_next_jump(struct script_reader *reader, uint64_t jump);

/* `runs_main` adds the main program, which no context stands for. `in_interpreter` says that the thread was stopped
 * in Perl's own code, which may be changing its contexts. */
void perl_read_stack(struct script_reader *reader, uint64_t interpreter, bool runs_main, bool in_interpreter,
		     struct script_stack *stack);
