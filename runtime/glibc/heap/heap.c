/* glibc's malloc, as a runtime: the census, and what the heap adds to the cause. docs/heap.md is the manual. */
#include "process/signals.h"
#include "runtime/glibc/heap/activity.h"
#include "runtime/glibc/heap/chunks.h"
#include "runtime/glibc/heap/count.h"
#include "runtime/glibc/heap/freed.h"
#include "runtime/runtime.h"

#include <inttypes.h>

enum {
	/* corewalk(1) states these. */
	MAX_SEARCHED_FOR_CAUSE = 512 << 20,
	MAX_KEPT_FOR_SLIM = 1 << 20,
};

static bool count_heap(void *self, const struct tasks *tasks, struct report_heap *report)
{
	struct process *process = self;
	struct malloc_heap heap;

	if (!arenas_prepare(process, &heap))
		return false;
	if (!arenas_find(&heap)) {
		if (heap.trouble && !report->allocator)
			vec_push(process->arena, &report->notes, heap.trouble);
		return false;
	}
	bool is_alone = !report->allocator;
	report->allocator = "glibc";
	count_blocks(&heap, tasks, report);
	report->complete &= is_alone;
	return true;
}

/* A slim core holds what was read through the cache of pages, and needs the way to the damage. */
static void keep_for_slim(struct process *process, const struct chunk_run *run)
{
	uint64_t word;

	if (!process->memory.recording || run->reached - run->start > MAX_KEPT_FOR_SLIM)
		return;
	for (uint64_t at = run->start; at <= run->reached + MEMORY_PAGE_SIZE; at += MEMORY_PAGE_SIZE)
		memory_uint(process, at, 1, &word);
}

/* The first damaged header, for people; or NULL. */
static const char *find_damage(struct malloc_heap *heap, const struct tasks *tasks)
{
	struct arena *arena = heap->process->arena;
	struct chunk_walk walk = {.heap = heap, .budget = MAX_SEARCHED_FOR_CAUSE};
	bool may_be_active = activity_is_possible(heap, tasks);

	if (!arenas_find(heap))
		return NULL;
	vec_each (run, &heap->runs) {
		if (activity_may_touch(heap, run->arena, may_be_active) || chunks_walk(&walk, run) != CHUNKS_DAMAGED)
			continue;
		const struct report_heap_damage *damage = &walk.damage;
		const char *behind = damage->previous
					     ? arena_printf(arena, ", behind the %" PRIu64 " bytes at 0x%" PRIx64 ",",
							    damage->previous_size, damage->previous)
					     : "";
		keep_for_slim(heap->process, run);
		return arena_printf(arena, "the block at 0x%" PRIx64 "%s is damaged: %s", damage->block, behind,
				    damage->what);
	}
	return NULL;
}

static const char *tell_freed(struct arena *arena, struct freed_block block)
{
	if (!block.address)
		return "use after free: the address was read from a block that had been freed";
	return arena_printf(arena,
			    "use after free: the address was read from the %" PRIu64 " bytes at 0x%" PRIx64
			    ", which had been freed",
			    block.size, block.address);
}

static void explain(void *self, const struct incident *incident, struct findings *out)
{
	struct process *process = self;
	struct finding so_far = findings_conclude(out);
	struct finding finding = {.certainty = so_far.certainty, .specificity = so_far.specificity};
	bool is_fault = signals_is_fault(&incident->signal) &&
			(incident->signal.number == SIGNAL_SEGV || incident->signal.number == SIGNAL_BUS);
	struct malloc_heap heap;
	struct freed_block freed;
	const char *text = NULL;

	if (so_far.reason || (!is_fault && strcmp(so_far.kind, "heap-corruption") != 0) ||
	    !arenas_prepare(process, &heap))
		return;
	/* The allocator follows the links of free blocks by right. */
	if (!is_fault ||
	    (heap.library != process->executable && activity_is_allocating(&heap, incident->task, incident->frame))) {
		text = find_damage(&heap, incident->tasks);
	} else if ((freed = freed_find(&heap, incident)).size) {
		text = tell_freed(process->arena, freed);
		finding.reason = "use-after-free";
	}
	if (!text)
		return;
	finding.details = so_far.details ? arena_printf(process->arena, "%s; %s", so_far.details, text) : text;
	findings_add(out, finding);
}

static void *attach(const struct runtime_host *host)
{
	return host->process;
}

const struct runtime runtime_glibc_heap = {
	.name = "glibc's heap",
	.everywhere = true,
	.attach = attach,
	.count_heap = count_heap,
	.explain = explain,
};
