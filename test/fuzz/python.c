/* CPython's structures. The input is the process's memory, and begins with _PyRuntime. */
#include "runtime/python/frames.h"

#include "runtime/python/lines.h"
#include "test/support/fake_memory.h"
#include "test/support/fake_python.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct process *process = fake_memory_of_input(&arena, (struct bytes){data, size});
	struct python_layout layout = fake_python_layout(process);
	struct python *python = python_open_at(process, &layout, FAKE_MEMORY_AT);
	struct python_frames frames = {0};

	for (uint64_t low = FAKE_MEMORY_AT; low < FAKE_MEMORY_AT + size; low += process->encoding.word)
		python_frames_in(python, low, low + process->encoding.word, &frames);
	python_line((struct bytes){data, size}, 1, size);
	arena_free(&arena);
	return 0;
}
