#include "report/build/heap.h"

#include "report/heap.h"

void heap_add(struct builder *builder)
{
	struct report_heap *heap = arena_new(builder->arena, struct report_heap);

	builder->report->heap = heap;
	vec_each (mapping, &builder->process->memory.mappings)
		if (!mapping->path && mapping->flags & PF_W)
			heap->anonymous_bytes += mapping->end - mapping->start;
	runtimes_each (instance, builder->runtimes, count_heap)
		if (instance->runtime->count_heap(instance->self, &builder->tasks, heap))
			return;
	if (!heap->notes.count)
		vec_push(builder->arena, &heap->notes,
			 "no allocator is known to be in use: the program has its own, or has allocated nothing");
}
