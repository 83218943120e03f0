/* Perl's structures. See test/support/fuzz_script.h. */
#include "runtime/perl/stack.h"

#include "test/support/fuzz_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const versions[] = {"5.26", "5.32", "5.36", "5.44"};
	struct arena arena = {0};
	struct script_stack stack = {0};
	struct script_reader reader = fuzz_script_reader(&arena, data, size);

	perl_choose_layout(&reader, versions[size % COUNT_OF(versions)]);
	perl_next_jump(&reader, perl_first_jump(&reader, FAKE_MEMORY_AT));
	perl_read_stack(&reader, FAKE_MEMORY_AT, true, true, &stack);
	arena_free(&arena);
	return 0;
}
