/* Reading a slim core, and writing one of any core. The copy must have the same segments. */
#include "core/slim.h"
#include "arch/arch.h"
#include "test/support/blob.h"

#include <assert.h>

static void put(void *blob, const void *data, size_t size)
{
	blob_add(blob, data, size);
}

static struct core *open_bytes(struct warnings *warnings, struct bytes bytes)
{
	struct core_options options = {
		.find_machine = arch_find_machine, .files.sysroot = "/dev/null", .record_pages = true};
	struct error error;

	return core_open(warnings->arena, source_of_bytes(warnings->arena, bytes), &options, warnings, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct warnings warnings = {.arena = &arena};
	struct slim slim = {.core = open_bytes(&warnings, (struct bytes){data, size})};
	struct blob blob = {.arena = &arena};

	if (slim.core) {
		slim_keep_served(&slim);
		slim_keep_for_debuggers(&slim);
		slim_keep(&slim, 0, 0, UINT64_MAX);
		slim_write(&slim, (struct slim_output){put, &blob});
		const struct core *copy = open_bytes(&warnings, blob_contents(&blob));
		assert(!copy || !copy->source->lost.count || copy->segments.count == slim.core->segments.count);
	}
	arena_free(&arena);
	return 0;
}
