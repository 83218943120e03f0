#include "test/support/fake_program.h"

#include "elf/image.h"
#include "test/support/fake_core.h"

#include <fcntl.h>

enum {
	MEMORY_SIZE = 0x20000
};

struct process *fake_program_open(struct fake_program *program, const char *file, struct bytes memory)
{
	struct arena *arena = &program->arena;
	const char *path = arena_printf(arena, "%s/%s", getenv("FUZZ_PROGRAMS") ?: "build/fuzz/programs", file);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct fake_core *fake = fake_core_x86_64(arena);
	struct module *module = arena_new(arena, struct module);

	fake_core_thread(fake, 1, 0, &(struct registers){0});
	struct blob *data = fake_core_map(fake, 0, MEMORY_SIZE, PF_R | PF_W);
	while (data->bytes.count < FAKE_PROGRAM_DATA)
		blob_word(data, 0);
	if (memory.size)
		blob_add(data, memory.data, (size_t)min_u64(memory.size, MEMORY_SIZE - FAKE_PROGRAM_DATA));
	while (!memory.size && data->bytes.count < MEMORY_SIZE)
		blob_word(data, data->bytes.count % 56 ? data->bytes.count / 16 * 8 : data->bytes.count % 5);
	struct process *process = fake_core_open(fake);
	*module = (struct module){.end = MEMORY_SIZE,
				  .name = file,
				  .status = MODULE_FOUND,
				  .image = fd < 0 ? NULL : image_from_file(arena, fd, path),
				  .debug_tried = true};
	mapping_at(process, 0)->module = process->executable = module;
	vec_push(arena, &process->modules, module);
	program->stack = (struct activations){.thread = process->threads.at};
	return process;
}
