/* A panic's data and a thread's name. The input is the process's memory, which is all one module, and begins with
 * frames of FRAME_SIZE bytes: see rust.seeds. It is also tried as the name of a function, of a symbol and of a file. */
#include "runtime/rust/library.h"
#include "runtime/rust/names.h"
#include "runtime/rust/panic.h"
#include "test/support/fake_memory.h"

enum {
	FRAME_SIZE = 64,
	FRAMES = 4,
	CODE_SIZE = 16,
};

static void try_names(struct arena *arena, struct bytes input)
{
	const char *text = input.size ? arena_string(arena, (const char *)input.data, input.size) : "";

	rust_roles(&(struct report_site){.function = text, .symbol = text});
	rust_roles(&(struct report_site){.function = text, .language = "rust"});
	rust_is_failed_allocation(&(struct report_site){.function = text, .file = text, .language = "rust"});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct fake_core *fake = fake_core_new(&arena, EM_X86_64, (struct encoding){false, 8});
	struct report_site site = {0};
	struct module module = {.status = MODULE_MISSING};
	struct task task = {0};
	struct rust_panic panic;

	fake_core_thread(fake, 1, 0, &(struct registers){0});
	blob_add(fake_core_map(fake, FAKE_MEMORY_AT - CODE_SIZE, CODE_SIZE, PF_R | PF_X), data, 0);
	blob_add(fake_core_map(fake, FAKE_MEMORY_AT, size, PF_R | PF_W), data, size);
	struct process *process = fake_core_open(fake);
	vec_each (mapping, &process->memory.mappings)
		mapping->module = &module;
	for (uint64_t i = 0; i < FRAMES; i++)
		vec_push(&arena, &task.native,
			 (struct report_frame){.site = &site, .sp = FAKE_MEMORY_AT + i * FRAME_SIZE});
	rust_panic_find(process, &task, 0, &panic);
	rust_thread_name(process, FAKE_MEMORY_AT + FRAME_SIZE * FRAMES, FRAME_SIZE);
	try_names(&arena, (struct bytes){data, size});
	arena_free(&arena);
	return 0;
}
