/* glibc's heap. The input is the process's memory: the library's data in its first page, and then the heap. */
#include "runtime/glibc/heap/count.h"
#include "runtime/glibc/heap/freed.h"
#include "test/support/fake_core.h"

/* heap.seeds has the same. */
enum {
	DATA_AT = 0x1000,
	HEAP_AT = 0x100000,
};

static void read_heap(void *data)
{
	struct process *process = data;
	struct module library = {.name = "libc.so.6"}, *modules[] = {&library};
	struct report_frame frame = {.sp = HEAP_AT};
	struct task task = {.native = {&frame, 1, 1}};
	struct registers registers = {.known = {{UINT64_MAX}}};
	struct incident incident = {.task = &task, .registers = &registers};
	struct report_heap report = {0};
	struct malloc_heap heap;

	process->modules.at = modules;
	process->modules.count = 1;
	process->memory.mappings.at->module = &library;
	process->threads.count = 0; /* so that none can be inside malloc */
	if (arenas_prepare(process, &heap) && arenas_find(&heap))
		count_blocks(&heap, &(struct tasks){0}, &report);
	memory_word(process, DATA_AT, &incident.signal.address);
	for (unsigned number = 0; number < 2; number++)
		memory_word(process, DATA_AT + (number + 1) * sizeof(uint64_t), &registers.value[number]);
	if (arenas_prepare(process, &heap))
		freed_find(&heap, &incident);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct fake_core *fake =
		fake_core_new(&arena, size % 2 ? EM_386 : EM_X86_64, (struct encoding){false, size % 2 ? 4 : 8});

	if (size > MEMORY_PAGE_SIZE) {
		fake_core_thread(fake, 1, 0, &(struct registers){0});
		blob_add(fake_core_map(fake, DATA_AT, MEMORY_PAGE_SIZE, PF_R | PF_W), data, MEMORY_PAGE_SIZE);
		blob_add(fake_core_map(fake, HEAP_AT, size - MEMORY_PAGE_SIZE, PF_R | PF_W), data + MEMORY_PAGE_SIZE,
			 size - MEMORY_PAGE_SIZE);
		arena_run(&arena, read_heap, fake_core_open(fake));
	}
	arena_free(&arena);
	return 0;
}
