#include "process/stack_tops.h"

#include "base/thread.h"
#include "process/mappings.h"
#include "process/thread.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
	MIN_THREADS = 256,
	MAX_THREADS = 4096, /* which bounds the memory */
	RED_ZONE_SIZE = 128,
};

struct stack_top {
	struct memory_page page; /* from a little below the stack pointer */
	atomic_bool done;
};

struct stack_tops {
	const struct process *process;
	VEC(struct stack_top) tops;
	struct map by_page;
	uint8_t *buffer;
	atomic_bool stopping;
	pthread_t thread;
};

static void *read_tops(void *data)
{
	struct stack_tops *self = data;
	struct process_source *source = self->process->source;
	uint8_t *next = self->buffer;

	for (struct stack_top *top = self->tops.at; top < self->tops.at + self->tops.count && !self->stopping; top++) {
		uint64_t start = top->page.start;
		const struct mapping *mapping = mapping_from(self->process, start);
		if (!mapping || start - mapping->start >= mapping->dumped)
			continue;
		size_t size = (size_t)min_u64(MEMORY_PAGE_SIZE - start % MEMORY_PAGE_SIZE,
					      mapping->dumped - (start - mapping->start));
		top->page.bytes = (struct bytes){next, source->read_apart(source, mapping, start, next, size)};
		next += top->page.bytes.size;
		top->done = true;
	}
	return NULL;
}

static void stop(void *data)
{
	struct stack_tops *self = data;

	self->stopping = true;
	pthread_join(self->thread, NULL);
}

void stack_tops_start(struct process *process)
{
	size_t count = (size_t)min_u64(process->threads.count, MAX_THREADS);
	struct registers registers;
	uint64_t sp;

	if (count < MIN_THREADS || !process->machine || !process->source->read_apart || process->memory.stack_tops)
		return;
	struct stack_tops *self = arena_new(process->arena, struct stack_tops);
	self->process = process;
	self->tops.at = arena_array(process->arena, count, struct stack_top);
	self->buffer = arena_reserve(process->arena, count * MEMORY_PAGE_SIZE);
	madvise(self->buffer, count * MEMORY_PAGE_SIZE, MADV_HUGEPAGE);
	for (size_t i = 0; i < count; i++) {
		if (!thread_registers(process, &process->threads.at[i], false, &registers) ||
		    !registers_get(&registers, process->machine->sp, &sp))
			continue;
		struct stack_top *top = &self->tops.at[self->tops.count++];
		top->page.start = sp - min_u64(sp % MEMORY_PAGE_SIZE, RED_ZONE_SIZE);
		map_put(process->arena, &self->by_page, sp / MEMORY_PAGE_SIZE, top);
	}
	process->memory.stack_tops = self;
	if (thread_start(&self->thread, read_tops, self))
		arena_defer(process->arena, stop, self);
}

const struct memory_page *stack_tops_page(const struct process *process, uint64_t address)
{
	const struct stack_tops *self = process->memory.stack_tops;
	const struct stack_top *top = self ? map_get(&self->by_page, address / MEMORY_PAGE_SIZE) : NULL;

	return top && top->done && address - top->page.start < top->page.bytes.size ? &top->page : NULL;
}
