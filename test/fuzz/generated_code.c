/* The lists of generated code. The input is the process's memory, and begins with the head of every list. */
#include "runtime/jit/gdb.h"
#include "runtime/jit/libgcc.h"
#include "runtime/jit/libunwind.h"
#include "runtime/jit/machines.h"
#include "test/support/fake_memory.h"

enum {
	MAX_DESCRIBED = 16
};

static void work(void *data)
{
	struct registry registry = {.process = data};

	libunwind_is_list(registry.process, FAKE_MEMORY_AT);
	jit_result_of_getter(registry.process, FAKE_MEMORY_AT);
	libunwind_read(&registry, FAKE_MEMORY_AT);
	gdb_read(&registry, FAKE_MEMORY_AT);
	libgcc_read(&registry, FAKE_MEMORY_AT);
	for (size_t i = 0; i < registry.ranges.all.count && i < MAX_DESCRIBED; i++) {
		const struct range *range = &registry.ranges.all.at[i];
		const struct registration *registration = range->data;
		uint64_t address = range->start + (range->end - range->start) / 2;
		struct jit_code code = {0};
		registration->interface->describe(&registry, range, address, &code);
		if (code.row)
			row_apply(registry.process, code.row, &(struct registers){.known = {{UINT64_MAX}}});
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};

	arena_run(&arena, work, fake_memory_of_input(&arena, (struct bytes){data, size}));
	arena_free(&arena);
	return 0;
}
