/* LuaJIT's structures, bytecode and traces. See test/support/fuzz_script.h. */
#include "runtime/luajit/prototypes.h"
#include "runtime/luajit/stack.h"

#include "test/support/fuzz_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint64_t middle = FAKE_MEMORY_AT + size / 2 / SCRIPT_WORD * SCRIPT_WORD;
	struct arena arena = {0};
	struct script_stack stack = {0};
	struct luajit luajit = {.reader = fuzz_script_reader(&arena, data, size)};
	struct luajit_position position = {{middle, 0}, middle + SCRIPT_WORD, {0}};

	luajit_choose_layout(&luajit);
	struct luajit_compiler compiler = luajit_compiler_of(&luajit.reader, FAKE_MEMORY_AT);
	luajit_trace_at(&luajit.reader, &compiler, middle);
	luajit_entry_at(&luajit, FAKE_MEMORY_AT, middle);
	luajit_next_entry(&luajit, FAKE_MEMORY_AT, 0);
	if (size % 2)
		position.snapshot = luajit_snapshot(&luajit.reader, middle, middle, middle);
	luajit_read_stack(&luajit, FAKE_MEMORY_AT, &position, &stack);
	luajit_callee(&luajit.reader, FAKE_MEMORY_AT, middle);
	arena_free(&arena);
	return 0;
}
