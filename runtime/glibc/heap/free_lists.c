#include "runtime/glibc/heap/free_lists.h"

enum {
	SMALL_BINS = 64,
	MIXING_SHIFT = 12,
	MIN_KEY = 1 << 24,
};

/* A tcache is a count for each bin, and then the first block of each. */
static const struct cache_layout {
	uint8_t bins, count_size;
} layouts[] = {{SMALL_BINS, 1} /* up to 2.29 */, {SMALL_BINS, 2}, {76, 2} /* since 2.42 */};

/* The chunk may be a little larger than was asked for. */
static const struct cache_layout *layout_for(const struct malloc_heap *heap, uint64_t size)
{
	for (const struct cache_layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
		uint64_t needed = layout->bins * (layout->count_size + heap->word) + heap->word;
		if (size - ((needed + heap->alignment - 1) & -heap->alignment) < heap->min_size)
			return layout;
	}
	return NULL;
}

/* Of the block's chunk, or 0. */
static uint64_t size_of(const struct malloc_heap *heap, uint64_t block)
{
	uint64_t head;

	if (block % heap->alignment || !heap_is_writable(heap, block) ||
	    !memory_word(heap->process, block - heap->word, &head) || head & CHUNK_IS_MAPPED)
		return 0;
	return head & ~(uint64_t)CHUNK_FLAGS;
}

bool free_lists_may_be_cache(const struct malloc_heap *heap, uint64_t size, struct bytes block)
{
	const struct cache_layout *layout = layout_for(heap, size);
	bool has_blocks = false;

	if (!layout)
		return false;
	struct reader reader = reader_at(block, (uint64_t)layout->bins * layout->count_size, heap->process->encoding);
	for (unsigned i = 0; i < SMALL_BINS; i++) {
		uint64_t first = reader_word(&reader);
		if (first && (first % heap->alignment || !heap_is_writable(heap, first)))
			return false;
		has_blocks |= first != 0;
	}
	return has_blocks || reader.failed;
}

static bool was_reached(const struct malloc_heap *heap, uint64_t block)
{
	size_t index = vec_count_up_to(&heap->runs, block);

	return index && block < heap->runs.at[index - 1].reached;
}

/* A list that leads to memory which the core lacks ends there, and is not broken. */
static bool is_missing(const struct malloc_heap *heap, uint64_t block)
{
	uint64_t word;

	return block % heap->alignment == 0 && heap_is_writable(heap, block) &&
	       !memory_word(heap->process, block - heap->word, &word);
}

/* Links point `before` bytes before a block. `*length` counts the blocks that were sound. */
static struct free_list follow(struct free_lists *lists, uint64_t block, uint64_t before, bool mixed, uint64_t *length)
{
	const struct malloc_heap *heap = lists->heap;
	struct free_list list = {.size = size_of(heap, block), .in_cache = !before};
	uint64_t landmark = 0, link;

	for (*length = 1; lists->steps_left && memory_word(heap->process, block, &link); ++*length) {
		lists->steps_left--;
		lists->has_sought |= block == lists->sought;
		list.count += was_reached(heap, block);
		link ^= mixed ? block >> MIXING_SHIFT : 0;
		if (!link || is_missing(heap, link + before))
			break;
		if (!(*length & (*length - 1)))
			landmark = block;
		list.loops = link + before == landmark;
		if (list.loops || size_of(heap, link + before) != list.size) {
			list.broken = block;
			list.meets_bad_header =
				heap_is_writable(heap, link + before) && !was_reached(heap, link + before);
			break;
		}
		block = link + before;
	}
	return list;
}

/* Tries both kinds of link, and believes the one that leads further. */
static struct free_list read_list(struct free_lists *lists, uint64_t block, uint64_t before, bool *mixed)
{
	uint64_t mixed_length, plain_length;
	struct free_list as_mixed = follow(lists, block, before, true, &mixed_length);

	*mixed = true;
	if (!as_mixed.broken || as_mixed.loops)
		return as_mixed;
	struct free_list as_plain = follow(lists, block, before, false, &plain_length);
	*mixed = mixed_length > 1 || (as_plain.broken && !as_plain.loops && plain_length == 1);
	return *mixed ? as_mixed : as_plain;
}

/* The mark is the second word: up to 2.33 the address of the tcache, and since then a random number. */
bool free_lists_is_marked(struct free_lists *lists, uint64_t block)
{
	const struct malloc_heap *heap = lists->heap;
	uint64_t key, size = size_of(heap, block), first;

	if (size < heap->min_size || !memory_word(heap->process, block + heap->word, &key) || !key)
		return false;
	const struct cache_layout *layout = layout_for(heap, size_of(heap, key));
	uint64_t bin = (size - heap->min_size) / heap->alignment;
	if (layout && bin < SMALL_BINS)
		return memory_word(heap->process, key + (uint64_t)layout->bins * layout->count_size + bin * heap->word,
				   &first) &&
		       size_of(heap, first) == size && memory_word(heap->process, first + heap->word, &first) &&
		       first == key;
	if (!lists->key && key >= MIN_KEY && !mapping_at(heap->process, key) &&
	    __builtin_popcountll(key) > (int)heap->word && __builtin_popcountll(key) < 7 * (int)heap->word) {
		uint64_t cost = min_u64(lists->steps_left, MEMORY_PAGE_SIZE);
		lists->steps_left -= cost;
		lists->key = cost && arenas_library_holds(heap, key) ? key : 0;
	}
	return key == lists->key;
}

void free_lists_add_cache(struct free_lists *lists, uint64_t block)
{
	const struct malloc_heap *heap = lists->heap;
	const struct cache_layout *layout = layout_for(heap, size_of(heap, block));

	for (uint64_t bin = 0; layout && bin < SMALL_BINS; bin++) {
		uint64_t heads = block + (uint64_t)layout->bins * layout->count_size, first, count;
		bool mixed;
		if (!memory_word(heap->process, heads + bin * heap->word, &first) ||
		    !memory_uint(heap->process, block + bin * layout->count_size, layout->count_size, &count) ||
		    size_of(heap, first) != heap->min_size + bin * heap->alignment)
			continue;
		struct free_list list = read_list(lists, first, 0, &mixed);
		/* A program's own lists can end in a plain 0, and can have any other link. */
		if (list.broken ? free_lists_is_marked(lists, first) : mixed || list.count == count)
			vec_push(heap->process->arena, &lists->found, list);
	}
}

void free_lists_add_fast_bins(struct free_lists *lists, const struct malloc_arena *arena)
{
	const struct malloc_heap *heap = lists->heap;
	uint64_t chunk;
	bool mixed;

	for (uint64_t bin = 0; bin < heap->fast_bin_count; bin++)
		if (memory_word(heap->process, arena->address + heap->fast_bins + bin * heap->word, &chunk) && chunk &&
		    size_of(heap, chunk_block(heap, chunk)) == (bin + 2) * 2 * heap->word)
			vec_push(heap->process->arena, &lists->found,
				 read_list(lists, chunk_block(heap, chunk), 2 * heap->word, &mixed));
}
