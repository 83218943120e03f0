/* HotSpot's structures. The input is the process's memory, and begins with the variables that lead to the tables. */
#include "runtime/hotspot/rows.h"
#include "runtime/hotspot/virtual.h"
#include "test/support/fake_memory.h"

enum {
	PROBES = 16 /* words at the input's end, each of which is tried as anything */
};

static bool take_task(struct task_sink *sink, const struct task_record *task)
{
	(void)sink;
	return task->id % 2;
}

static void probe(struct vm *vm, uint64_t at)
{
	uint64_t word = vm_word(vm, at);
	const struct code_blob *blob = code_blob_at(vm, word);
	struct registers registers = {.pc = word, .interrupted = at / VM_WORD % 2};
	struct task task = {.report.tid = (int32_t)word};
	managed_frames frames = {0};
	struct vm_row room;
	int64_t offset;

	for (unsigned i = 0; i < REGISTER_COUNT; i++)
		registers_set(&registers, i, vm_word(vm, at - (uint64_t)i * VM_WORD));
	if (blob) {
		rows_for(vm, blob, &registers, &room);
		code_push_compiled(vm, blob, word, &frames);
	}
	const struct java_method *method = code_interpreted(vm, word, &offset) ?: method_at(vm, word);
	if (method)
		method_push(vm, method, 1, &frames);
	objects_string(vm, word);
	virtual_push_frames(vm, word, &frames);
	threads_wait(vm, &task, &(struct wait){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct process *process = fake_memory_of_input(&arena, (struct bytes){data, size});
	uint64_t anchors[VM_ANCHOR_COUNT];

	for (size_t i = 0; i < VM_ANCHOR_COUNT; i++)
		anchors[i] = FAKE_MEMORY_AT + i * VM_WORD;
	struct vm *vm = vm_open(process, NULL, anchors);
	for (size_t i = 1; vm && i <= PROBES; i++)
		probe(vm, FAKE_MEMORY_AT + size / VM_WORD * VM_WORD - i * VM_WORD);
	if (vm)
		virtual_list(vm, &(struct tasks){0}, &(struct task_sink){.add = take_task});
	arena_free(&arena);
	return 0;
}
