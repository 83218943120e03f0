/* The frames of PHP's executor. `globals` is the address of executor_globals. */
#pragma once

#include "runtime/script_stack.h"

/* `interface` is the number that PHP's modules are built for, such as "20220829". */
bool php_choose_layout(struct script_reader *reader, const char *interface);

/* An address on the native stack that the script runs on, or 0. */
uint64_t php_stack_mark(struct script_reader *reader, uint64_t globals);

void php_read_stack(struct script_reader *reader, uint64_t globals, struct script_moment moment,
		    struct script_stack *stack);
