#include "runtime/glibc/heap/count.h"

#include "base/deadline.h"
#include "runtime/glibc/heap/activity.h"
#include "runtime/glibc/heap/chunks.h"
#include "runtime/glibc/heap/free_lists.h"

#include <inttypes.h>

enum {
	MAX_REMARKS = 100, /* of damage, and of notes; corewalk(1) states it */
	MAX_READINGS = 4,  /* of the whole core */
	SPARE_BYTES = 16 << 20,
	SPARE_STEPS = 1 << 19,
};

struct count {
	struct malloc_heap *heap;
	struct report_heap *report;
	struct chunk_walk walk;
	bool may_be_active;
	uint64_t main_missing; /* what the main arena has beyond its first run */
};

__attribute__((format(printf, 2, 3))) static void give_up(struct count *count, const char *format, ...)
{
	struct arena *arena = count->heap->process->arena;
	va_list arguments;

	count->report->complete = false;
	if (count->report->notes.count >= MAX_REMARKS)
		return;
	va_start(arguments, format);
	const char *note = arena_vprintf(arena, format, arguments);
	va_end(arguments);
	vec_push(arena, &count->report->notes, note);
}

static void add_damage(struct count *count, struct report_heap_damage damage)
{
	if (count->report->damage.count < MAX_REMARKS)
		vec_push(count->heap->process->arena, &count->report->damage, damage);
}

static bool count_run(struct count *count, struct chunk_run *run)
{
	struct report_heap *report = count->report;
	enum chunks_end end = chunks_walk(&count->walk, run);
	uint64_t left = run->end - min_u64(run->reached, run->end);

	report->free_bytes += count->walk.free_bytes;
	report->in_use_bytes += run->reached - run->start - count->walk.free_bytes;
	if (end == CHUNKS_MISSING) {
		give_up(count, "%" PRIu64 " bytes are not counted: %s", left,
			memory_explain(count->heap->process, "the heap", chunk_block(count->heap, run->reached)));
	} else if (end == CHUNKS_TOO_MANY) {
		give_up(count, "%" PRIu64 " bytes are not counted: %s", left,
			deadline_passed ? "the time is up" : "the heaps are larger than the core");
	} else if (end == CHUNKS_DAMAGED && activity_may_touch(count->heap, run->arena, count->may_be_active)) {
		give_up(count,
			"%" PRIu64 " bytes are not counted: a thread may have been changing the block at 0x%" PRIx64,
			left, count->walk.damage.block);
	} else if (end == CHUNKS_DAMAGED) {
		add_damage(count, count->walk.damage);
		give_up(count, "%" PRIu64 " bytes behind the damage at 0x%" PRIx64 " are not counted", left,
			count->walk.damage.block);
	}
	return end == CHUNKS_WHOLE;
}

/* The size of the mapping, if the page begins one that holds a single chunk; or else 0. That header has its own
 * offset as its first word. Since 2.43 its size leaves out two words. */
static uint64_t count_mapped(struct count *count, uint64_t page, const uint64_t *words)
{
	const struct malloc_heap *heap = count->heap;
	uint64_t chunk = chunk_aligned(heap, page), size = words[1] & ~(uint64_t)CHUNK_FLAGS,
		 whole = chunk - page + size;
	uint64_t spare = -whole % MEMORY_PAGE_SIZE;

	if ((words[0] & ~(uint64_t)1) != chunk - page || (words[1] & CHUNK_FLAGS) != CHUNK_IS_MAPPED ||
	    size < heap->min_size || (spare && spare != 2 * heap->word) || page + whole < page ||
	    !heap_is_writable(heap, page + whole - 1) ||
	    (heap->knows_mapped && whole > heap->mapped_size - count->report->mapped_bytes))
		return 0;
	census_add(count->walk.census, chunk_block(heap, chunk), size + spare - 2 * heap->word, words[2]);
	count->report->mapped_count++;
	count->report->mapped_bytes += whole + spare;
	return whole + spare;
}

/* The same for a run of the main arena that nothing points to, as after brk has failed or had another user. It is
 * believed only if it leads to the top or to a fence. */
static uint64_t count_stray_run(struct count *count, uint64_t page, const uint64_t *words)
{
	struct malloc_heap *heap = count->heap;
	struct chunk_run run = {page, page + count->main_missing, chunk_aligned(heap, page), heap->arenas.at[0], false,
				0};
	struct census *census = count->walk.census;

	if (!count->main_missing || words[0] || (words[1] & CHUNK_FLAGS) != CHUNK_PREVIOUS_IN_USE || run.end < page)
		return 0;
	count->walk.census = NULL;
	bool is_whole = chunks_walk(&count->walk, &run) == CHUNKS_WHOLE;
	count->walk.census = census;
	if (!is_whole || !count_run(count, &run))
		return 0;
	count->main_missing -= min_u64(count->main_missing, run.reached - page);
	vec_push(heap->process->arena, &heap->runs, run);
	return run.reached - page;
}

static bool lacks_chunks(const struct count *count)
{
	return !deadline_passed && (count->main_missing || !count->heap->knows_mapped ||
				    count->report->mapped_bytes < count->heap->mapped_size);
}

/* Returns how far on the next page to look at is. */
static uint64_t search_page(struct count *count, size_t known_runs, uint64_t page)
{
	const struct malloc_heap *heap = count->heap;
	size_t index = count_up_to(heap->runs.at, known_runs, sizeof *heap->runs.at, page);
	uint8_t bytes[3 * sizeof(uint64_t)];
	uint64_t words[3], size = 0;

	if (index && page < heap->runs.at[index - 1].end)
		size = heap->runs.at[index - 1].end - page;
	else if (chunks_read(heap->process, chunk_aligned(heap, page), bytes, sizeof bytes) == sizeof bytes) {
		for (size_t i = 0; i < COUNT_OF(words); i++)
			words[i] = decode_uint(bytes + i * heap->word, heap->word, heap->process->encoding.big_endian);
		size = count_mapped(count, page, words) ?: count_stray_run(count, page, words);
	}
	return max_u64(size + -size % MEMORY_PAGE_SIZE, MEMORY_PAGE_SIZE);
}

/* The kernel joins neighbouring mappings, so any page can begin one. From the first page
 * that does not, up to a stack pointer, lies only stack. */
static void search_mappings(struct count *count, const struct tasks *tasks)
{
	struct process *process = count->heap->process;
	size_t known_runs = count->heap->runs.count;
	uint64_t next = 0, pages_left = process->source->size / MEMORY_PAGE_SIZE + 1;
	VEC(uint64_t) stacks = {0};

	vec_each (task, tasks)
		if (task->stack.frames.count)
			vec_push(process->arena, &stacks, task->stack.frames.at->sp);
	vec_sort(&stacks, compare_keys);
	vec_each (mapping, &process->memory.mappings) {
		size_t below = vec_count_up_to(&stacks, mapping->start);
		uint64_t page = max_u64(next, mapping->start);
		if (mapping->path || !(mapping->flags & PF_W))
			continue;
		uint64_t stack = below < stacks.count && stacks.at[below] < mapping->end ? stacks.at[below] : 0;
		for (; page >= next && page - mapping->start < mapping->dumped && pages_left && lacks_chunks(count);
		     pages_left--) {
			next = page;
			uint64_t size = search_page(count, known_runs, page);
			page += size;
			if (size == MEMORY_PAGE_SIZE)
				page = max_u64(page, stack & -(uint64_t)MEMORY_PAGE_SIZE);
		}
		next = max_u64(next, page);
	}
}

static void count_list(struct count *count, const struct free_list *list)
{
	const struct malloc_heap *heap = count->heap;
	struct report_heap *report = count->report;
	uint64_t taken = list->loops ? 0 : census_remove(count->walk.census, list->size - heap->word, list->count);

	report->in_use_bytes -= taken * list->size;
	report->free_bytes += taken * list->size;
	report->cached_bytes += list->in_cache ? taken * list->size : 0;
	if (!list->broken)
		return;
	/* A bad header ends a list too, and has been told. */
	if (count->may_be_active || list->meets_bad_header) {
		give_up(count, "the free blocks that 0x%" PRIx64 " links to are counted as in use", list->broken);
		return;
	}
	report->complete = false;
	add_damage(count,
		   (struct report_heap_damage){
			   .block = list->broken,
			   .what = list->loops ? "it was freed twice: its list of free blocks runs in a circle"
					       : arena_printf(heap->process->arena,
							      "it was written to after it was freed: its link is %s",
							      chunks_show_word(heap, list->broken))});
}

static void count_free_lists(struct count *count)
{
	const struct malloc_heap *heap = count->heap;
	struct free_lists lists = {.heap = heap, .steps_left = count->report->in_use_bytes / heap->word + SPARE_STEPS};

	vec_each (arena, &heap->arenas)
		free_lists_add_fast_bins(&lists, *arena);
	vec_each (block, &count->walk.caches)
		free_lists_add_cache(&lists, *block);
	vec_each (list, &lists.found)
		count_list(count, list);
	if (!lists.steps_left)
		give_up(count, "the lists of free blocks are longer than the heap");
}

void count_blocks(struct malloc_heap *heap, const struct tasks *tasks, struct report_heap *report)
{
	struct process *process = heap->process;
	struct count count = {heap, report, .may_be_active = activity_is_possible(heap, tasks),
			      .main_missing = heap->arenas.at[0]->size};

	count.walk = (struct chunk_walk){.heap = heap, .census = census_open(process)};
	count.walk.budget = min_u64(process->source->size + SPARE_BYTES, UINT64_MAX / MAX_READINGS) * MAX_READINGS;
	report->counted = report->complete = true;
	report->arena_count = heap->arenas.count;
	if (heap->trouble)
		give_up(&count, "%s", heap->trouble);
	vec_sort(&heap->runs, compare_keys);
	vec_each (run, &heap->runs) {
		if (count_run(&count, run) && run->arena->is_main)
			run->end = run->reached;
		if (run->arena->is_main)
			count.main_missing -= min_u64(count.main_missing, run->end - run->start);
	}
	count.main_missing -= count.main_missing % MEMORY_PAGE_SIZE;
	search_mappings(&count, tasks);
	vec_sort(&heap->runs, compare_keys);
	count_free_lists(&count);
	report->in_use_bytes += report->mapped_bytes;
	if (count.main_missing >= MEMORY_PAGE_SIZE)
		give_up(&count,
			"%" PRIu64 " bytes that the main arena spans are not counted: they belong to another user "
			"of brk, or were not found",
			count.main_missing);
	if (report->mapped_bytes < heap->mapped_size)
		give_up(&count,
			"%" PRIu64 " bytes of blocks with mappings of their own are not counted: their headers "
			"are damaged, were being written or are not in the core (from a pipe, try --spool)",
			heap->mapped_size - report->mapped_bytes);
	census_finish(count.walk.census, report);
}
