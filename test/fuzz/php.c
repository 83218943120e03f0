/* PHP's structures. See test/support/fuzz_script.h. */
#include "runtime/php/stack.h"

#include "test/support/fuzz_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const interfaces[] = {"20200930", "20220829", "20240924", "20250925"};
	struct arena arena = {0};
	struct script_stack stack = {0};
	struct script_reader reader = fuzz_script_reader(&arena, data, size);

	php_choose_layout(&reader, interfaces[size % COUNT_OF(interfaces)]);
	php_read_stack(&reader, FAKE_MEMORY_AT, (struct script_moment){0}, &stack);
	arena_free(&arena);
	return 0;
}
