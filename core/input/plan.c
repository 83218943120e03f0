#include "core/input/plan.h"

#include "process/loose_images.h"

enum {
	MAX_GUARD_SIZE = 1 << 20,
	ARENA_ALIGNMENT = 64 << 20,  /* of glibc's heaps for threads, whose unused ends look like guards */
	USUAL_STACK_SIZE = 16 << 20, /* at most */
	/* How far a stack is taken to reach where it lies in a heap, as a coroutine's does. */
	CRASHED_STACK_REACH = 8 << 20,
	STACK_REACH = 1 << 20,
	MAX_THREAD_STACK_SIZE = 256 << 20, /* of one that shares its mapping, as far as it is in use */
	DESCRIPTOR_REACH = 4096,
	LEFT_STACK_REACH = 64 << 10,
	RED_ZONE = 512,
	CRASHED_REGISTER_REACH = 32 << 10,
	REGISTER_REACH = 128, /* enough for a mutex */
	MAX_END_SIZE = 1 << 20,
};

enum kind {
	KIND_OTHER,
	KIND_CODE_OR_DATA,
	KIND_IDLE_STACK, /* a signal handler on another stack may have interrupted it */
	KIND_LIVE_STACK, /* below sp lie IA-64's backing stores, and what a handler on a local array interrupted */
	KIND_COUNT,
};

/* A mapping's bytes in the core's file. */
struct part {
	struct byte_range range;
	enum kind kind;
	uint64_t allowance; /* what it may still take */
	bool competes;      /* when it is reached, it takes from its kind's pool */
};

struct plan {
	struct process *process;
	uint64_t budget;
	VEC(struct byte_range) sure;
	VEC(struct part) parts; /* first as the mappings are, then in the order of the file */
	uint64_t pools[KIND_COUNT];
	size_t next_sure, next_part;
};

static uint64_t size_of(const struct part *part)
{
	return part->range.end - part->range.start;
}

static struct part *part_of(const struct plan *plan, const struct mapping *mapping)
{
	return &plan->parts.at[mapping - plan->process->memory.mappings.at];
}

/* Makes sure of what the mapping has from `below` bytes under the address to `above` bytes over it. */
static void keep_around(struct plan *plan, const struct mapping *mapping, uint64_t address, uint64_t below,
			uint64_t above)
{
	const struct part *part = part_of(plan, mapping);
	uint64_t into = min_u64(address - min_u64(address, mapping->start), size_of(part));
	/* Memory is read from the start of its page. */
	uint64_t from = (into - min_u64(into, below)) / MEMORY_PAGE_SIZE * MEMORY_PAGE_SIZE;
	struct byte_range range = {part->range.start + from,
				   part->range.start + into + min_u64(above, size_of(part) - into)};

	if (range.start < range.end)
		vec_push(plan->process->arena, &plan->sure, range);
}

static void keep_whole(struct plan *plan, const struct mapping *mapping)
{
	if (mapping)
		keep_around(plan, mapping, mapping->start, 0, UINT64_MAX);
}

/* The mapping that ends where this one starts, or NULL. */
static const struct mapping *adjoining(const struct process *process, const struct mapping *mapping)
{
	return mapping > process->memory.mappings.at && mapping[-1].end == mapping->start ? mapping - 1 : NULL;
}

static bool has_guard(const struct process *process, const struct mapping *mapping)
{
	const struct mapping *guard = adjoining(process, mapping);

	return guard && !guard->flags && !guard->path && guard->end - guard->start <= MAX_GUARD_SIZE &&
	       mapping->flags & PF_W && !mapping->path && mapping->start % ARENA_ALIGNMENT;
}

static enum kind kind_of(const struct process *process, const struct mapping *mapping)
{
	const struct mapping *before = adjoining(process, mapping);
	bool is_bss = before && before->module && before->flags & PF_W;

	if (has_guard(process, mapping))
		return KIND_IDLE_STACK;
	return mapping->module || is_bss || mapping->flags & PF_X ? KIND_CODE_OR_DATA : KIND_OTHER;
}

static void keep_stack(struct plan *plan, const struct thread *thread, bool crashed)
{
	const struct process *process = plan->process;
	struct registers registers;
	uint64_t sp;

	if (!process->machine || !thread_registers(process, thread, false, &registers) ||
	    !registers_get(&registers, process->machine->sp, &sp))
		return;
	struct stack_extent stack = stacks_outline(process, sp);
	if (!stack.mapping)
		return;
	uint64_t reach = crashed ? CRASHED_STACK_REACH : STACK_REACH, above = reach;
	if (has_guard(process, stack.mapping) || stack.mapping->end - stack.mapping->start <= USUAL_STACK_SIZE) {
		part_of(plan, stack.mapping)->kind = KIND_LIVE_STACK;
		reach = above = UINT64_MAX;
	} else if (stack.thread == thread && stack.end - sp <= MAX_THREAD_STACK_SIZE) {
		above = stack.end - sp;
	}
	keep_around(plan, stack.mapping, sp, crashed ? reach : RED_ZONE, above);

	/* A thread that runs on another stack has left frames on its own, below its descriptor. */
	uint64_t top = thread_pointer(process, thread);
	const struct mapping *home = mapping_at(process, top);
	if (home)
		keep_around(plan, home, top,
			    stack.thread == thread ? DESCRIPTOR_REACH
			    : crashed              ? USUAL_STACK_SIZE
						   : LEFT_STACK_REACH,
			    DESCRIPTOR_REACH);
}

/* Among the registers are the thread pointer, IA-64's bsp, the mutex that is waited for and the object at fault. */
static void keep_pointed_at(struct plan *plan, const struct thread *thread, bool crashed)
{
	const struct process *process = plan->process;
	struct reader words = reader_of(thread->general, process->encoding);

	while (reader_left(&words)) {
		uint64_t value = reader_word(&words), reach = crashed ? CRASHED_REGISTER_REACH : REGISTER_REACH;
		const struct mapping *mapping = mapping_at(process, value);
		if (!mapping)
			continue;
		if (crashed && (has_guard(process, mapping) || mapping->dumped <= USUAL_STACK_SIZE))
			reach = UINT64_MAX;
		keep_around(plan, mapping, value, reach, reach);
	}
}

static bool may_begin_image(const struct process *process, const struct mapping *mapping)
{
	if (mapping->path ? mapping->file_offset == 0 : !process->lists_files)
		return true;
	if (mapping->flags & PF_W)
		return false;
	size_t left = (size_t)(vec_last(&process->memory.mappings) - mapping);
	for (size_t i = 0; i <= left && i <= LOOSE_MAPPINGS_BEFORE_CODE; i++)
		if (!mapping[i].module && (mapping[i].flags & (PF_X | PF_W)) == PF_X)
			return true;
	return mapping->path;
}

static void keep_essentials(struct plan *plan)
{
	const struct process *process = plan->process;

	vec_each (mapping, &process->memory.mappings)
		if (may_begin_image(process, mapping))
			keep_around(plan, mapping, mapping->start, 0, MEMORY_PAGE_SIZE);
	keep_whole(plan, mapping_at(process, process_auxv(process, AT_SYSINFO_EHDR)));
	keep_whole(plan, mapping_at(process, process_auxv(process, AT_RANDOM))); /* the main stack */

	const struct mapping *overflowed = stacks_outline(process, process->signal.address).mapping;
	if (overflowed && has_guard(process, overflowed))
		keep_whole(plan, overflowed);
	vec_each (thread, &process->threads) {
		keep_stack(plan, thread, thread == process->threads.at);
		keep_pointed_at(plan, thread, thread == process->threads.at);
	}
}

static int compare_sizes(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return size_of(a) != size_of(b) ? compare_u64(size_of(a), size_of(b)) : compare_keys(a, b);
}

/* Up to half of the budget goes to the smallest parts, and up to a quarter to the two ends of the others. */
static void share_budget(struct plan *plan)
{
	uint64_t promised[KIND_COUNT] = {0}, competitors[KIND_COUNT] = {0};

	vec_sort(&plan->parts, compare_sizes);
	vec_each (part, &plan->parts) {
		part->competes = size_of(part) > plan->budget / 2 - promised[part->kind];
		part->allowance = part->competes ? 0 : size_of(part);
		promised[part->kind] += part->allowance;
		competitors[part->kind] += part->competes;
	}
	vec_each (part, &plan->parts) {
		if (!part->competes)
			continue;
		uint64_t end_size = min_u64(plan->budget / 8 / competitors[part->kind], MAX_END_SIZE);
		part->allowance = min_u64(end_size, size_of(part));
		promised[part->kind] += 2 * part->allowance;
		if (part->allowance >= MEMORY_PAGE_SIZE)
			vec_push(plan->process->arena, &plan->sure,
				 (struct byte_range){part->range.end - part->allowance, part->range.end});
	}
	for (size_t kind = 0; kind < KIND_COUNT; kind++)
		plan->pools[kind] = plan->budget - promised[kind];
}

struct plan *plan_make(struct process *process, uint64_t budget)
{
	struct plan *plan = arena_new(process->arena, struct plan);

	*plan = (struct plan){.process = process, .budget = budget};
	vec_each (mapping, &process->memory.mappings)
		vec_push(
			process->arena, &plan->parts,
			(struct part){.range = {mapping->offset, mapping->offset + min_u64(mapping->dumped, INT64_MAX)},
				      .kind = kind_of(process, mapping)});
	keep_essentials(plan);
	share_budget(plan);
	vec_sort(&plan->sure, compare_keys);
	vec_sort(&plan->parts, compare_keys);
	return plan;
}

/* The part that holds all of the block, or NULL. What the parts before it have left goes back to their pools. */
static struct part *reach_part(struct plan *plan, struct byte_range block)
{
	struct part *part = NULL;

	for (; plan->next_part < plan->parts.count; plan->next_part++) {
		part = &plan->parts.at[plan->next_part];
		if (part->range.end > block.start)
			break;
		plan->pools[part->kind] += part->allowance;
	}
	if (!part || block.start < part->range.start || block.end > part->range.end)
		return NULL;
	if (part->competes) {
		/* One that may never fit leaves something for those behind it. */
		uint64_t *pool = &plan->pools[part->kind], share = size_of(part) > plan->budget ? *pool / 2 : *pool;
		part->allowance += share;
		*pool -= share;
		part->competes = false;
	}
	return part;
}

bool plan_keeps(struct plan *plan, struct byte_range block, uint64_t cost)
{
	struct part *part = reach_part(plan, block);

	while (plan->next_sure < plan->sure.count && plan->sure.at[plan->next_sure].end <= block.start)
		plan->next_sure++;
	if (!part || (plan->next_sure < plan->sure.count && plan->sure.at[plan->next_sure].start < block.end))
		return true;
	/* Once the allowance is spent zeros go too, or the list of what was lost would grow with the heap. */
	if (part->allowance < block.end - block.start)
		return false;
	part->allowance -= cost;
	return true;
}
