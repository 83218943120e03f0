/* Reading a slim core, and writing one of any core. The copy must have the same segments. */
#include "core/slim/slim.h"
#include "arch/arch.h"
#include "core/elf_core.h"
#include "test/support/blob.h"

#include <assert.h>

static void put(void *blob, const void *data, size_t size)
{
	blob_add(blob, data, size);
}

static struct process *open_bytes(struct warnings *warnings, struct bytes bytes)
{
	struct process_options options = {.find_machine = arch_find_machine, .record_pages = true};
	struct error error;

	return process_open(warnings->arena,
			    elf_core_source(warnings->arena, byte_source_of_bytes(warnings->arena, bytes)), &options,
			    warnings, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct warnings warnings = {.arena = &arena};
	struct slim slim = {.process = open_bytes(&warnings, (struct bytes){data, size})};
	struct blob blob = {.arena = &arena};

	if (slim.process) {
		slim_keep_served(&slim);
		slim_keep_for_debuggers(&slim);
		slim_keep(&slim, 0, 0, UINT64_MAX);
		slim_write(&slim, (struct slim_output){put, &blob});
		const struct process *copy = open_bytes(&warnings, blob_contents(&blob));
		assert(!copy || !elf_core_file_of(copy)->bytes->lost.count ||
		       elf_core_file_of(copy)->segments.count == elf_core_file_of(slim.process)->segments.count);
	}
	arena_free(&arena);
	return 0;
}
