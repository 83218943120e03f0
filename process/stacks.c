#include "process/stacks.h"

#include "process/memory.h"
#include "process/thread.h"

enum {
	DESCRIPTOR_REACH = 2560, /* to either side of the thread pointer */
	MIN_STACK_SIZE = 16 << 10,
	MAX_GUARD_SIZE = 1 << 20, /* of one that is a mapping, and that no descriptor vouches for */
};

/* A thread's descriptor. */
struct top {
	uint64_t address;
	const struct thread *thread;
	bool searched;
	uint64_t guard, start, end; /* the block that it describes; all 0 if none was found */
};

struct stacks {
	struct process *process;
	bool listed;
	VEC(struct top) tops; /* by address */
};

void stacks_open(struct process *process)
{
	process->stacks = arena_new(process->arena, struct stacks);
	process->stacks->process = process;
}

static void list_tops(struct stacks *stacks)
{
	const struct process *process = stacks->process;

	stacks->listed = true;
	vec_each (thread, &process->threads) {
		uint64_t address = thread_pointer(process, thread);
		if (address)
			vec_push(process->arena, &stacks->tops, (struct top){.address = address, .thread = thread});
	}
	vec_sort_by_key(process->arena, &stacks->tops);
}

/* The descriptor's layout changes from release to release, so the three words are known by what they say: the start and
 * size of a block that holds the descriptor, and the size of its guard. */
static void search_descriptor(struct process *process, const struct mapping *mapping, struct top *top)
{
	uint64_t word = process->encoding.word, block = 0, size = 0, guard = 0;
	uint64_t from = top->address - min_u64(DESCRIPTOR_REACH, top->address - mapping->start);

	top->searched = true;
	for (uint64_t at = from - from % word; at - from + word < (uint64_t)2 * DESCRIPTOR_REACH; at += word) {
		block = size;
		size = guard;
		if (at >= mapping->end || !memory_word(process, at, &guard))
			return;
		if (block >= top->address || size < MIN_STACK_SIZE || size > mapping->end - block ||
		    top->address - block >= size || guard % MEMORY_PAGE_SIZE || guard >= top->address - block ||
		    block + guard < mapping->start)
			continue;
		top->guard = block;
		top->start = block + guard;
		top->end = block + size;
		if (guard)
			return;
	}
}

static struct stack_extent whole_mapping(const struct process *process, uint64_t sp)
{
	const struct mapping *mapping = mapping_from(process, sp);

	if (mapping && mapping->flags_known && !(mapping->flags & PF_R))
		mapping = mapping_from(process, mapping->end); /* that was its guard */
	if (!mapping)
		return (struct stack_extent){0};
	const struct mapping *below = mapping->start ? mapping_at(process, mapping->start - 1) : NULL;
	bool guarded = below && below->flags_known && !below->flags && !below->path &&
		       below->end - below->start <= MAX_GUARD_SIZE;
	return (struct stack_extent){mapping->start, mapping->end, mapping, guarded ? below->start : mapping->start,
				     NULL};
}

/* The descriptor at this index, if the mapping holds it. */
static struct top *top_in(struct stacks *stacks, size_t index, const struct mapping *mapping, bool may_read)
{
	struct top *top = index < stacks->tops.count ? &stacks->tops.at[index] : NULL;

	if (!top || top->address < mapping->start || top->address >= mapping->end)
		return NULL;
	if (may_read && !top->searched)
		search_descriptor(stacks->process, mapping, top);
	return top;
}

static struct stack_extent find(const struct process *process, uint64_t sp, bool may_read)
{
	struct stack_extent stack = whole_mapping(process, sp);
	struct stacks *stacks = process->stacks;

	if (!stack.mapping || !stacks)
		return stack;
	if (!stacks->listed)
		list_tops(stacks);
	uint64_t inside = max_u64(sp, stack.start);
	size_t index = vec_count_up_to(&stacks->tops, inside);
	const struct top *above = top_in(stacks, index, stack.mapping, may_read);

	if (above && above->end && inside >= above->guard)
		return (struct stack_extent){above->start, above->end, stack.mapping, above->guard, above->thread};
	/* A thread's stack may be a local array of the main thread, whose frames then lie on both sides of it. */
	if (mapping_at(process, process_auxv(process, AT_RANDOM)) == stack.mapping)
		return stack;
	const struct top *below = top_in(stacks, index - 1, stack.mapping, may_read);
	if (below)
		stack.guard = stack.start = min_u64(inside, max_u64(below->end, below->address));
	if (above && above->end) {
		stack.end = above->guard;
	} else if (above) {
		stack.end = above->address + min_u64(DESCRIPTOR_REACH, stack.end - above->address);
		stack.thread = above->thread;
	}
	return stack;
}

struct stack_extent mapping_stack(const struct process *process, uint64_t sp)
{
	return find(process, sp, true);
}

struct stack_extent stacks_outline(const struct process *process, uint64_t sp)
{
	return find(process, sp, false);
}
