/* What the fuzz targets of the interpreters share. The input is the process's memory, and begins with the state that is
 * read. Its size chooses the version. */
#pragma once

#include "runtime/script_stack.h"
#include "test/support/fake_memory.h"

static inline struct script_reader fuzz_script_reader(struct arena *arena, const uint8_t *data, size_t size)
{
	struct process *process =
		fake_memory_open(arena, EM_X86_64, (struct encoding){false, SCRIPT_WORD}, (struct bytes){data, size});

	return (struct script_reader){.process = process, .title = "Fuzz", .language = "fuzz"};
}
