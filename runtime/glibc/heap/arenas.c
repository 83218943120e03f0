/* An arena is:  a lock | flags | the fast bins, up to 2.42 | top | a remainder | 127 bins | a bitmap | next | ... */
#include "runtime/glibc/heap/arenas.h"

#include "base/text.h"
#include "runtime/glibc/machines.h"

#include <inttypes.h>

enum {
	/* corewalk(1) states these. */
	MAX_ARENAS = 1 << 16,
	MAX_RUNS = 1 << 20,

	MAX_SEARCHED_DATA = 64 << 20,
	MAX_SEARCHED_BSS = 256 << 10,
	BIN_COUNT = 127,
	BITMAP_SIZE = 16,
	MAX_TOP_OFFSET = 96,
	NOT_CONTIGUOUS = 2, /* a flag of the main arena: brk failed, and it took mappings */
	MIN_HEAP_SHIFT = 20,
	MAX_HEAP_SHIFT = 34,
};

/* Words, from the link to the next arena on. */
enum {
	ARENA_NEXT,
	ARENA_SIZE = 3,
	ARENA_MAX_SIZE,
	ARENA_END,
};

/* The words that begin each heap of another arena than the main one. */
enum {
	HEAP_ARENA,
	HEAP_PREVIOUS,
	HEAP_SIZE,
};

static uint64_t word_at(const struct malloc_heap *heap, uint64_t address, int64_t index)
{
	uint64_t value;

	return memory_word(heap->process, address + (uint64_t)index * heap->word, &value) ? value : 0;
}

bool arenas_prepare(struct process *process, struct malloc_heap *heap)
{
	size_t word = process->encoding.word;

	*heap = (struct malloc_heap){.process = process, .word = word, .min_size = 4 * word};
	heap->alignment = process->machine ? glibc_malloc_alignment(process->machine) : 0;
	vec_each (module, &process->modules)
		if (!heap->library &&
		    (text_begins_with((*module)->name, "libc.so.") || text_begins_with((*module)->name, "libc-2.")))
			heap->library = *module;
	if (!heap->library && !process_auxv(process, AT_BASE))
		heap->library = process->executable;
	return heap->library && process->machine;
}

/* Calls `test` with each word of the library's data until it is true, and returns that word's address or 0. */
static uint64_t search_data(const struct malloc_heap *heap, bool with_bss,
			    bool (*test)(const struct malloc_heap *, uint64_t address, uint64_t value, uint64_t sought),
			    uint64_t sought)
{
	uint64_t left = MAX_SEARCHED_DATA, data_end = 0, value;

	vec_each (mapping, &heap->process->memory.mappings) {
		bool is_data = mapping->module == heap->library && mapping->flags & PF_W;
		bool is_bss = with_bss && !mapping->path && mapping->start == data_end;
		uint64_t size = min_u64(min_u64(mapping->dumped, left), is_data ? left : is_bss ? MAX_SEARCHED_BSS : 0);
		data_end = is_data ? mapping->end : 0;
		left -= size;
		for (uint64_t at = mapping->start; at - mapping->start < size; at += heap->word)
			if (memory_word(heap->process, at, &value) && test(heap, at, value, sought))
				return at;
	}
	return 0;
}

static bool is_variable_with(const struct malloc_heap *heap, uint64_t address, uint64_t value, uint64_t sought)
{
	if (value != sought)
		return false;
	/* Without random addresses, a static program's heap follows its variables at once. */
	vec_each (run, &heap->runs)
		if (address >= run->start && address < run->end)
			return false;
	return true;
}

bool arenas_library_holds(const struct malloc_heap *heap, uint64_t value)
{
	return search_data(heap, true, is_variable_with, value);
}

/* Each is from the address of the field `top`. */
static uint64_t last_bin(const struct malloc_heap *heap, uint64_t top_field)
{
	return top_field + heap->word * 2 * BIN_COUNT;
}

static uint64_t next_field(const struct malloc_heap *heap, uint64_t top_field)
{
	return last_bin(heap, top_field) + 2 * heap->word + BITMAP_SIZE;
}

/* A bin is two links, which point two words before themselves while it is empty. The last one always is. */
static bool is_empty_bin(const struct malloc_heap *heap, uint64_t bin)
{
	return word_at(heap, bin, 0) == bin - 2 * heap->word && word_at(heap, bin, 1) == bin - 2 * heap->word;
}

static bool is_arena(const struct malloc_heap *heap, uint64_t top_field)
{
	uint64_t next = next_field(heap, top_field);

	if (!is_empty_bin(heap, last_bin(heap, top_field)) || is_empty_bin(heap, next - BITMAP_SIZE) ||
	    !heap_is_writable(heap, word_at(heap, next, ARENA_NEXT)) || !word_at(heap, top_field, 0))
		return false;
	for (int64_t i = 0; i < 2 * (int64_t)BIN_COUNT; i++)
		if (!word_at(heap, top_field, 2 + i))
			return false;
	return true;
}

static bool is_last_bin(const struct malloc_heap *heap, uint64_t address, uint64_t value, uint64_t unused)
{
	(void)unused;
	return value == address - 2 * heap->word && is_arena(heap, address - last_bin(heap, 0));
}

/* The main arena's link points at the start of an arena, which shows how much lies before `top`. Returns 0 if not. */
static uint64_t find_top_offset(const struct malloc_heap *heap, uint64_t top_field)
{
	uint64_t next = word_at(heap, next_field(heap, top_field), ARENA_NEXT);

	for (uint64_t offset = 2 * sizeof(uint32_t); offset <= MAX_TOP_OFFSET; offset += heap->word)
		if (is_arena(heap, next + offset))
			return offset;
	return 0;
}

static struct malloc_arena *add_arena(struct malloc_heap *heap, uint64_t address, uint64_t top_offset)
{
	struct malloc_arena *arena = arena_new(heap->process->arena, struct malloc_arena);
	uint64_t lock = 0;

	memory_uint(heap->process, address, sizeof(uint32_t), &lock);
	*arena = (struct malloc_arena){address, word_at(heap, address + top_offset, 0),
				       word_at(heap, next_field(heap, address + top_offset), ARENA_SIZE),
				       !heap->arenas.count, lock != 0};
	vec_push(heap->process->arena, &heap->arenas, arena);
	return arena;
}

/* In malloc's parameters, the start of the main heap follows two totals of mapped chunks, and comes before the number
 * of the tcache's bins and their largest size. */
static bool is_heap_start(const struct malloc_heap *heap, uint64_t address, uint64_t value, uint64_t unused)
{
	enum {
		SMALL_BINS = 64,
		ALL_BINS = 76,
		MIN_LARGEST = 256,
	};
	uint64_t bins = word_at(heap, address, 1);

	(void)unused;
	if (bins != SMALL_BINS && bins != ALL_BINS)
		return false;
	uint64_t mapped = word_at(heap, address, -2), most = word_at(heap, address, -1);
	uint64_t largest = word_at(heap, address, 2);
	return heap_is_writable(heap, value) && !module_at(heap->process, value + MEMORY_PAGE_SIZE) &&
	       (mapped | most) % MEMORY_PAGE_SIZE == 0 && largest >= MIN_LARGEST && largest <= INT32_MAX;
}

static void add_main_run(struct malloc_heap *heap, const struct malloc_arena *arena)
{
	uint64_t field = search_data(heap, false, is_heap_start, 0), start = field ? word_at(heap, field, 0) : 0,
		 flags = 0;

	memory_uint(heap->process, arena->address + sizeof(uint32_t), sizeof(uint32_t), &flags);
	bool contiguous = !(flags & NOT_CONTIGUOUS);
	if (contiguous && arena->top - start >= arena->size) {
		field = 0;
		start = arena->top + (word_at(heap, arena->top, 1) & ~(uint64_t)CHUNK_FLAGS) - arena->size;
	}
	heap->knows_mapped = field != 0;
	heap->mapped_size = field ? word_at(heap, field, -2) : 0;
	if (arena->size && heap_is_writable(heap, start) && start + arena->size > start)
		vec_push(heap->process->arena, &heap->runs,
			 (struct chunk_run){start, start + arena->size, start, arena, contiguous, 0});
}

/* A heap is aligned to the most that it can grow to, which the word size and huge pages decide. */
static uint64_t heap_of(const struct malloc_heap *heap, const struct malloc_arena *arena, uint64_t address)
{
	for (unsigned shift = MAX_HEAP_SHIFT; shift >= MIN_HEAP_SHIFT; shift--) {
		uint64_t start = address >> shift << shift;
		if (word_at(heap, start, HEAP_ARENA) == arena->address &&
		    address - start < word_at(heap, start, HEAP_SIZE))
			return start;
	}
	return 0;
}

/* Its heaps are linked from the newest to the first, which holds the arena itself. */
static void add_other_runs(struct malloc_heap *heap, const struct malloc_arena *arena, uint64_t arena_end)
{
	uint64_t header_size = arena->address % MEMORY_PAGE_SIZE, first_heap = arena->address - header_size;
	uint64_t start = heap_of(heap, arena, arena->top);

	for (uint64_t left = arena->size; start && heap->runs.count < MAX_RUNS;
	     start = word_at(heap, start, HEAP_PREVIOUS)) {
		uint64_t size = word_at(heap, start, HEAP_SIZE);
		if (word_at(heap, start, HEAP_ARENA) != arena->address || size < MEMORY_PAGE_SIZE ||
		    start + size < start)
			break;
		vec_push(heap->process->arena, &heap->runs,
			 (struct chunk_run){start, start + size, start == first_heap ? arena_end : start + header_size,
					    arena, true, 0});
		if (start == first_heap)
			return;
		if (size >= left)
			break;
		left -= size;
	}
	heap->trouble = arena_printf(heap->process->arena,
				     "the heaps of the arena at 0x%" PRIx64 " cannot all be found", arena->address);
}

static void explain_absence(struct malloc_heap *heap)
{
	uint8_t byte;

	vec_each (mapping, &heap->process->memory.mappings)
		if (mapping->module == heap->library && mapping->flags & PF_W &&
		    memory_read(heap->process, mapping->end - 1, &byte, 1) != MEMORY_PRESENT)
			heap->trouble =
				memory_explain(heap->process, "the C library's data", mapping->end - heap->word);
}

bool arenas_find(struct malloc_heap *heap)
{
	uint64_t bin = search_data(heap, false, is_last_bin, 0), top_field = bin - last_bin(heap, 0);
	uint64_t next = bin ? word_at(heap, next_field(heap, top_field), ARENA_NEXT) : 0;
	uint64_t top_offset = bin ? find_top_offset(heap, top_field) : 0, main = top_field - top_offset;
	struct map seen = {0};

	if (!top_offset) {
		explain_absence(heap);
		if (bin)
			heap->trouble = memory_explain(heap->process, "the second arena", next);
		return false;
	}
	heap->fast_bins = max_u64(2 * heap->word, 3 * sizeof(uint32_t));
	heap->fast_bin_count = top_offset > heap->fast_bins ? (top_offset - heap->fast_bins) / heap->word : 0;
	add_main_run(heap, add_arena(heap, main, top_offset));
	for (; next != main; next = word_at(heap, next_field(heap, next + top_offset), ARENA_NEXT)) {
		if (heap->arenas.count == MAX_ARENAS || map_get(&seen, next) || !is_arena(heap, next + top_offset)) {
			heap->trouble = arena_printf(heap->process->arena,
						     "the list of arenas cannot be followed beyond 0x%" PRIx64, next);
			break;
		}
		map_put(heap->process->arena, &seen, next, heap);
		add_other_runs(heap, add_arena(heap, next, top_offset),
			       next_field(heap, next + top_offset) + ARENA_END * heap->word);
	}
	vec_each (run, &heap->runs)
		run->first = chunk_aligned(heap, run->first);
	return heap->arenas.count > 1 || heap->arenas.at[0]->size;
}
