/* The C++ exception that a thread was handling when it called std::terminate. */
#pragma once

#include "process/process.h"

struct cxx_exception {
	const char *type; /* NULL if none was found */
	const char *what; /* what its what() returns, or NULL if that takes more than a few loads to tell */
};

/* The C++ library's frames hold a pointer to the exception, in a register or on their part of the stack, which ends
 * at `stack_end`. */
struct cxx_exception cxx_current_exception(struct process *process, const struct registers *registers,
					   uint64_t stack_end);
