/* From a frame in the code cache to its caller. */
#pragma once

#include "runtime/hotspot/code.h"

/* Room for a row, which is good until the next is made. */
struct vm_row {
	struct row row;
	struct rule rules[REGISTER_COUNT];
};

/* NULL unless the caller that it leads to bears checking. */
const struct row *rows_for(struct vm *vm, const struct code_blob *blob, const struct registers *registers,
			   struct vm_row *room);

/* Whether a thread that was interrupted in the interpreter has given up its frame, so that fp is the caller's. */
bool rows_interpreter_is_leaving(const struct vm *vm, uint64_t pc);

/* Whether the pc is in the stub through which C++ calls Java. */
bool rows_is_call_stub(const struct vm *vm, uint64_t pc);
