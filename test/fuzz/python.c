/* CPython's structures. The input is the process's memory. It begins with _PyRuntime, whose first byte chooses the
 * version. Each member is a word, and each structure is as small as can be: see python.seeds. */
#include "runtime/python/asyncio.h"
#include "runtime/python/lines.h"
#include "runtime/python/order.h"
#include "runtime/python/variables.h"
#include "test/support/fake_memory.h"

enum {
	OLDEST_MINOR = 8,
	MINORS = 8,
	ALLOWANCE = 100000, /* for python_spend(), so that a run is short */
};

static const char *const field_names[] = {
#define FIELD(name, paths, description) #name,
#define CONSTANT(name, macro)
#include "runtime/python/fields.h"
};

/* The first word of a name tells the structure. All leave room for an object's type and size. */
static void lay_out(struct python *python)
{
	struct process *process = python->process;
	struct type *word = type_integer(process->arena, process->encoding.word, false);

	for (size_t i = 0; i < PYTHON_FIELD_COUNT; i++) {
		size_t length = strcspn(field_names[i], "_") + 1,
		       index = strncmp(field_names[i], "OBJECT_", length) ? 3 : 0;
		for (size_t earlier = 0; earlier < i; earlier++)
			index += strncmp(field_names[i], field_names[earlier], length) == 0;
		if (python->layout.table->fields[i].exists)
			python->layout.members[i] = value_at(process, word, index * word->size);
	}
}

static bool add_task(struct task_sink *sink, const struct task_record *task)
{
	(void)sink;
	return task->kind;
}

/* As if a native frame began at every few words. */
static void order_frames(struct python *python, struct python_threads *threads, size_t size)
{
	struct arena *arena = python->process->arena;
	struct report_site site = {0};
	struct task task = {.report.tid = 1};
	struct python_order order = {0};

	for (uint64_t sp = FAKE_MEMORY_AT; sp < FAKE_MEMORY_AT + size; sp += 128) {
		vec_push(arena, &task.native, (struct report_frame){&site, sp, .walked = (uint32_t)task.native.count});
		vec_push(arena, &task.stack.frames, (struct frame){.sp = sp});
	}
	python_order_find(python, threads, NULL, &task, &order);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct process *process = fake_memory_of_input(&arena, (struct bytes){data, size});
	unsigned choice = size ? data[0] : 0, minor = OLDEST_MINOR + choice % MINORS;
	struct python python = {process, FAKE_MEMORY_AT, minor, "CPython", .spent = PYTHON_MAX_ENTRIES - ALLOWANCE};

	python.layout.table = python_table_find(minor, choice & MINORS) ?: python_table_find(minor, false);
	lay_out(&python);
	struct python_threads *threads = python_threads_read(&python);
	vec_each (thread, &threads->all) {
		python_thread_name(&python, *thread);
		python_gil_holder(&python, threads, (*thread)->interpreter);
		vec_each (step, &(*thread)->steps)
			python_script_frame(&python, &step->frame, true, true);
	}
	order_frames(&python, threads, size);
	python_list_tasks(&python, threads, NULL, &(struct task_sink){add_task, true, true});
	python_line(minor, (struct bytes){data, size}, 1, size);
	arena_free(&arena);
	return 0;
}
