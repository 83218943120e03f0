#include "runtime/glibc/heap/freed.h"

#include "process/signals.h"
#include "runtime/glibc/heap/free_lists.h"

enum {
	NULL_AREA = 1 << 12,  /* a null pointer is as likely to come from anywhere else */
	MAX_OFFSET = 1 << 12, /* of a member, or of a slot in a vtable */
	MAX_FRAME_WORDS = 32,
	MAX_LIST_STEPS = 1 << 20,
	MIXING_SHIFT = 12,
};

struct search {
	struct malloc_heap *heap;
	const struct registers *registers;
	bool has_address;
	uint64_t address; /* of the fault */
	bool has_looked, has_arenas;
	struct free_lists lists;
	struct freed_block found;
	bool is_ambiguous;
};

/* An address that is not canonical is not reported, but a register has it. */
static bool leads_to_fault(const struct search *search, uint64_t pointer)
{
	uint64_t value;

	if (pointer < NULL_AREA)
		return false;
	if (search->has_address)
		return search->address - pointer < MAX_OFFSET;
	for (unsigned number = 0; !mapping_at(search->heap->process, pointer) && number < REGISTER_COUNT; number++)
		if (registers_get(search->registers, number, &value) && value - pointer < MAX_OFFSET)
			return true;
	return false;
}

/* A link to a bin can be read as a vtable, whose slots are links again. */
static bool leads_to_call(const struct search *search, uint64_t pointer)
{
	uint64_t slot, value;
	bool is_held = false;

	if (!search->has_address || search->address != search->registers->pc || search->address < NULL_AREA)
		return false;
	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		is_held |= registers_get(search->registers, number, &value) &&
			   (value - pointer < MAX_OFFSET || value == search->address);
	for (uint64_t at = 0; is_held && at < MAX_FRAME_WORDS * search->heap->word; at += search->heap->word)
		if (memory_word(search->heap->process, pointer + at, &slot) && slot == search->address)
			return true;
	return false;
}

static bool is_in_bin(const struct malloc_heap *heap, uint64_t block, uint64_t size, uint64_t link)
{
	uint64_t chunk = block - 2 * heap->word, stated_size, head, back;

	return memory_word(heap->process, chunk + size, &stated_size) && stated_size == size &&
	       memory_word(heap->process, chunk + size + heap->word, &head) && !(head & CHUNK_PREVIOUS_IN_USE) &&
	       memory_word(heap->process, link + 3 * heap->word, &back) && back == chunk;
}

static bool is_free(struct search *search, uint64_t block, uint64_t size, uint64_t link)
{
	struct malloc_heap *heap = search->heap;

	if (!search->has_looked)
		search->has_arenas = arenas_find(heap);
	search->has_looked = true;
	if (!search->has_arenas)
		return false;
	if (is_in_bin(heap, block, size, link) || free_lists_is_marked(&search->lists, block))
		return true;
	search->lists.sought = block;
	search->lists.has_sought = false;
	vec_each (arena, &heap->arenas)
		free_lists_add_fast_bins(&search->lists, *arena);
	return search->lists.has_sought;
}

static void consider(struct search *search, uint64_t block)
{
	const struct malloc_heap *heap = search->heap;
	const struct mapping *mapping = block % heap->alignment ? NULL : mapping_at(heap->process, block);
	uint64_t head, first, second;

	if (!mapping || mapping->path || !(mapping->flags & PF_W) || block == search->found.address ||
	    !memory_word(heap->process, block, &first) || !memory_word(heap->process, block + heap->word, &second) ||
	    !(leads_to_fault(search, first) || leads_to_fault(search, second) || leads_to_call(search, first)) ||
	    !memory_word(heap->process, block - heap->word, &head))
		return;
	uint64_t size = head & ~(uint64_t)CHUNK_FLAGS;
	if (size < heap->min_size || size % heap->alignment || head & CHUNK_IS_MAPPED ||
	    !is_free(search, block, size, first))
		return;
	search->is_ambiguous |= search->found.address != 0;
	search->found = (struct freed_block){block, size - heap->word};
}

/* The last link of a list is the number of its own page, so that the block can be found with no pointer to it. */
static void consider_page(struct search *search)
{
	uint64_t value;

	for (unsigned number = 0; number < REGISTER_COUNT; number++) {
		if (!registers_get(search->registers, number, &value) || !leads_to_fault(search, value) ||
		    value >> (8 * search->heap->word - MIXING_SHIFT) ||
		    !heap_is_writable(search->heap, value << MIXING_SHIFT))
			continue;
		for (uint64_t at = 0; at < 1 << MIXING_SHIFT; at += search->heap->alignment)
			consider(search, (value << MIXING_SHIFT) + at);
		return;
	}
}

struct freed_block freed_find(struct malloc_heap *heap, const struct incident *incident)
{
	const struct signal_info *signal = &incident->signal;
	const struct report_frame *frame = task_frame(incident->task, incident->frame);
	struct search search = {heap, incident->registers, signal->code != CODE_KERNEL, signal->address,
				.lists = {.heap = heap, .steps_left = MAX_LIST_STEPS}};
	uint64_t value;

	if (!frame || !search.registers || (search.has_address && search.address < NULL_AREA))
		return search.found;
	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (registers_get(search.registers, number, &value))
			consider(&search, value);
	/* Unoptimized code has the pointer in its frame alone. */
	for (uint64_t i = 0; !search.found.address && i < MAX_FRAME_WORDS; i++)
		if (memory_word(heap->process, frame->sp + i * heap->word, &value))
			consider(&search, value);
	if (!search.found.address && search.has_address)
		consider_page(&search);
	/* Several blocks can have the same word. That one of them was used is proven, but not which. */
	return search.is_ambiguous ? (struct freed_block){0, search.found.size} : search.found;
}
