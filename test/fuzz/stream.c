/* Whatever can be piped in: compressed data, Apport's reports, and the plan of what to keep of a core. */
#include "core/input/stream.h"
#include "arch/arch.h"
#include "elf/elf.h"

#include <sys/mman.h>
#include <unistd.h>

struct run {
	struct arena arena;
	struct bytes input;
};

static void work(void *data)
{
	struct run *run = data;
	struct warnings warnings = {.arena = &run->arena};
	struct input_options options = {.budget = 32 << 10, .find_machine = arch_find_machine};
	struct error error;
	int fd = memfd_create("input", 0);

	arena_defer_close(&run->arena, fd);
	if (pwrite(fd, run->input.data, run->input.size, 0) != (ssize_t)run->input.size)
		abort();
	struct byte_source *source =
		stream_read(&run->arena, flow_of_descriptor(&run->arena, fd), &options, &warnings, &error);

	/* What is kept of a plain core must be its own bytes. */
	for (uint64_t offset = 0; source && offset < min_u64(source->size, 1 << 20); offset += 3000) {
		uint8_t buffer[5000];
		struct bytes got = {buffer, source->read(source, offset, buffer, sizeof buffer)};
		if (elf_has_magic(run->input) && !bytes_equal(got, bytes_slice(run->input, offset, got.size)))
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct run run = {.input = {data, size}};

	arena_run(&run.arena, work, &run);
	arena_free(&run.arena);
	return 0;
}
