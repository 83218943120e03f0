/* Go's descriptions of types, its goroutines and its panics. The input is both a program's one segment and the
 * process's memory. Each field is a word, in the order of struct go_layout: see goroutines.seeds. */
#include "runtime/go/goroutines.h"

#include "elf/image.h"
#include "runtime/go/panics.h"
#include "test/support/fake_memory.h"

enum {
	VARIABLES_SIZE = 128,
	MAX_TASKS = 1000,
};

struct counter {
	struct task_sink sink;
	size_t count;
};

static bool add_task(struct task_sink *sink, const struct task_record *task)
{
	return task->kind && ++((struct counter *)sink)->count < MAX_TASKS;
}

static void lay_out(void *fields, size_t size, uint32_t word, uint32_t first)
{
	for (uint32_t i = 0; i < size / sizeof i; i++)
		memcpy((char *)fields + i * sizeof i, &(uint32_t){(first + i) * word}, sizeof i);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct bytes input = {data, size};
	struct process *process = fake_memory_of_input(&arena, input);
	struct segment segment = {PT_LOAD, PF_R | PF_W, 0, FAKE_MEMORY_AT, size, size, 1};
	struct image image = {.arena = &arena, .file = input, .header = process->header, .segments = {&segment, 1}};
	struct module module = {.name = "input", .status = MODULE_FOUND, .image = &image};
	struct go_span variables = {FAKE_MEMORY_AT, FAKE_MEMORY_AT + VARIABLES_SIZE};
	struct go go = {process,
			{process, &module, "1.27", .types = FAKE_MEMORY_AT, .data = variables, .bss = variables},
			.library_root = ""};
	uint32_t word = process->encoding.word;
	struct go_layout layout = {.g_size = (sizeof layout.g / sizeof word + 2) * word};

	lay_out(&layout.g, sizeof layout.g, word, 1);
	layout.g.stack = 0;
	lay_out(&layout.panic, sizeof layout.panic, word, 1);
	layout.panic.arg = 0;
	lay_out(&layout.sudog, sizeof layout.sudog, word, 0);
	lay_out(&layout.channel, sizeof layout.channel, word, 0);
	go.layout = go_layout(&go) ?: &layout;

	go_list_goroutines(&go, &(struct tasks){0}, &(struct counter){.sink.add = add_task}.sink);
	go_where_first_waits(&go);
	go_panic_text(&go, go_word(&go, go_word(&go, FAKE_MEMORY_AT, 0), 0));
	arena_free(&arena);
	return 0;
}
