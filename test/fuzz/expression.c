/* DWARF expressions. The first byte picks the word size. */
#include "cfi/expression.h"
#include "test/support/fake_core.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct registers registers = {0};

	if (!size)
		return 0;
	struct fake_core *fake = fake_core_new(&arena, EM_X86_64, (struct encoding){.word = *data & 1 ? 4 : 8});
	registers_set(&registers, 7, 8);
	fake_core_thread(fake, 1, 11, &registers);
	blob_add(fake_core_map(fake, 0, 0x1000, PF_R), data, size);
	struct expression expression = {.process = fake_core_open(fake), .registers = &registers};
	expression_run(&expression, (struct bytes){data + 1, size - 1});
	expression_pop(&expression);
	arena_free(&arena);
	return 0;
}
