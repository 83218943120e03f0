/* Ruby's structures. See test/support/fuzz_script.h. */
#include "runtime/ruby/objects.h"
#include "runtime/ruby/stack.h"

#include "test/support/fuzz_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const versions[] = {"3.1", "3.2", "3.3", "3.4"};
	struct arena arena = {0};
	struct script_stack stack = {0};
	struct ruby ruby = {.reader = fuzz_script_reader(&arena, data, size)};

	ruby_choose_layout(&ruby, versions[size % COUNT_OF(versions)]);
	ruby.symbols = ruby_find_symbols(&ruby.reader, FAKE_MEMORY_AT, FAKE_MEMORY_AT + size) ?: FAKE_MEMORY_AT;
	ruby_context_mark(&ruby, FAKE_MEMORY_AT);
	ruby_next_context(&ruby, FAKE_MEMORY_AT, &(struct ruby_round){0});
	ruby_thread_name(&ruby, FAKE_MEMORY_AT);
	ruby_loop_address(&ruby, FAKE_MEMORY_AT);
	ruby_read_stack(&ruby, FAKE_MEMORY_AT, (struct script_moment){0}, &stack);
	arena_free(&arena);
	return 0;
}
