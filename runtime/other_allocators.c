/* Allocators whose blocks are not read. --heap names them, and says no more. */
#include "base/text.h"
#include "report/heap.h"
#include "runtime/runtime.h"
#include "symbolize/symbols.h"

static const struct {
	const char *name, *module;
	const char *symbols[3]; /* where it is linked into the program */
} allocators[] = {
	{"AddressSanitizer", "libasan.so", {"__asan_init"}},
	{"jemalloc", "libjemalloc", {"mallctl", "je_mallctl", "_rjem_mallctl"}},
	{"tcmalloc", "libtcmalloc", {"tc_malloc", "TCMallocInternalMalloc"}},
	{"mimalloc", "libmimalloc", {"mi_malloc"}},
	{"musl", "ld-musl", {"__malloc_context"}},
};

/* musl's library is its dynamic linker too, under a link of another name. */
static bool has_module(struct process *process, size_t index)
{
	struct module *linker = module_at(process, process_auxv(process, AT_BASE));

	vec_each (module, &process->modules)
		if (text_begins_with((*module)->name, allocators[index].module))
			return true;
	return strcmp(allocators[index].name, "musl") == 0 && linker && strcmp(linker->name, "libc.so") == 0;
}

static const char *find_allocator(struct process *process)
{
	for (size_t i = 0; i < COUNT_OF(allocators); i++) {
		if (has_module(process, i))
			return allocators[i].name;
		for (size_t k = 0; process->executable && k < COUNT_OF(allocators[i].symbols); k++)
			if (allocators[i].symbols[k] &&
			    symbols_address(process, process->executable, allocators[i].symbols[k]))
				return allocators[i].name;
	}
	return NULL;
}

/* It leaves the counting to others, since a process can have two allocators. */
static bool count_heap(void *self, const struct tasks *tasks, struct report_heap *heap)
{
	struct process *process = self;

	(void)tasks;
	heap->allocator = find_allocator(process);
	if (heap->allocator)
		vec_push(process->arena, &heap->notes,
			 arena_printf(process->arena, "the blocks of %s are not counted: only those of glibc can be",
				      heap->allocator));
	return false;
}

static void *attach(const struct runtime_host *host)
{
	return host->process;
}

const struct runtime runtime_other_allocators = {
	.name = "other allocators",
	.everywhere = true,
	.attach = attach,
	.count_heap = count_heap,
};
