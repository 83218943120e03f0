#include "runtime/glibc/heap/chunks.h"

#include "base/deadline.h"
#include "runtime/glibc/heap/free_lists.h"

#include <inttypes.h>

enum {
	WINDOW_SIZE = 128 << 10, /* it stays in the processor's cache */
	LARGE_CHUNK = 32 << 10,  /* behind one, reading a whole window is likely to be a waste */
	MAX_CACHES = 1 << 20,
};

struct chunk {
	uint64_t address, size;
	uint64_t words[2]; /* the first of its block: its links, if it is free */
};

size_t chunks_read(struct process *process, uint64_t address, uint8_t *buffer, size_t size)
{
	size_t done = 0;

	while (done < size) {
		const struct mapping *mapping = mapping_at(process, address + done);
		uint64_t into = mapping ? address + done - mapping->start : 0;
		if (!mapping || into >= mapping->dumped)
			break;
		size_t wanted = (size_t)min_u64(size - done, mapping->dumped - into);
		size_t got = process->source->read(process->source, mapping, address + done, buffer + done, wanted);
		done += got;
		if (got < wanted)
			break;
	}
	return done;
}

const char *chunks_show_word(const struct malloc_heap *heap, uint64_t address)
{
	struct process *process = heap->process;
	uint8_t bytes[sizeof(uint64_t)] = {0};

	memory_read_some(process, address, bytes, heap->word);
	uint64_t value = decode_uint(bytes, heap->word, process->encoding.big_endian);
	const char *text = census_text(process->arena, (struct bytes){bytes, heap->word}, heap->word / 2 + 1);
	if (text && !mapping_at(process, value))
		return arena_printf(process->arena, "the text \"%s\"", text);
	return arena_printf(process->arena, "0x%" PRIx64, value);
}

static enum chunks_end blame(struct chunk_walk *walk, uint64_t chunk, struct chunk previous, const char *what)
{
	const struct malloc_heap *heap = walk->heap;

	walk->damage = (struct report_heap_damage){.block = chunk_block(heap, chunk), .what = what};
	if (previous.size) {
		walk->damage.previous = chunk_block(heap, previous.address);
		walk->damage.previous_size = previous.size - heap->word;
	}
	return CHUNKS_DAMAGED;
}

/* The header at `address` says that the chunk before it is free. Returns false if that one does not agree. */
static bool take_free(struct chunk_walk *walk, uint64_t address, uint64_t stated_size, struct chunk previous)
{
	const struct malloc_heap *heap = walk->heap;
	struct arena *arena = heap->process->arena;

	if (stated_size != previous.size || !previous.size)
		return !blame(walk, address, previous,
			      arena_printf(arena,
					   "its size is %s, which calls the block before it free, but that has "
					   "no such record",
					   chunks_show_word(heap, address + heap->word)));
	for (unsigned i = 0; i < COUNT_OF(previous.words); i++)
		if (previous.words[i] % heap->word || !heap_is_writable(heap, previous.words[i]))
			return !blame(walk, previous.address, (struct chunk){0},
				      arena_printf(arena, "it was written to after it was freed: its link is %s",
						   chunks_show_word(heap, chunk_block(heap, previous.address) +
										  i * heap->word)));
	walk->free_bytes += previous.size;
	return true;
}

/* `rest` is what the window has from the chunk on. */
static void note_cache(struct chunk_walk *walk, struct chunk chunk, struct bytes rest)
{
	struct bytes block = bytes_slice(rest, 2 * walk->heap->word, UINT64_MAX);

	if (walk->caches.count < MAX_CACHES && free_lists_may_be_cache(walk->heap, chunk.size, block))
		vec_push(walk->heap->process->arena, &walk->caches, chunk_block(walk->heap, chunk.address));
}

/* Where the walk stands: at a header, of which it has read the two words, behind a chunk that it has not counted. */
struct position {
	uint64_t address, stated_size, head;
	struct chunk previous;
};

/* Goes on while the headers are plain, and the window has them. It runs for every block, so its callers give it the
 * encoding as constants. Returns false after damage. */
static inline __attribute__((always_inline)) bool walk_window(struct chunk_walk *walk, struct position *position,
							      struct bytes window, uint64_t limit, uint64_t bad_bits,
							      size_t word, bool big_endian)
{
	uint64_t base = position->address, address = base, min_size = 4 * word;
	struct chunk previous = position->previous;
	struct census *census = walk->census;
	bool sound = true;

	while (window.size >= min_size && address - base <= window.size - min_size) {
		const uint8_t *header = window.data + (address - base);
		uint64_t head = decode_uint(header + word, word, big_endian), size = head & ~(uint64_t)CHUNK_FLAGS;
		if (head & bad_bits || size < min_size || size > limit - address)
			break;
		if (!(head & CHUNK_PREVIOUS_IN_USE)) {
			if (!(sound = take_free(walk, address, decode_uint(header, word, big_endian), previous)))
				break;
		} else if (census && previous.size) {
			census_add(census, previous.address + 2 * word, previous.size - word, previous.words[0]);
		}
		previous = (struct chunk){address,
					  size,
					  {decode_uint(header + 2 * word, word, big_endian),
					   decode_uint(header + 3 * word, word, big_endian)}};
		if (size - FREE_LISTS_MIN_CACHE <= FREE_LISTS_MAX_CACHE - FREE_LISTS_MIN_CACHE && census)
			note_cache(walk, previous, bytes_slice(window, address - base, size + word));
		address += size;
	}
	position->address = address;
	position->previous = previous;
	return sound;
}

static bool walk_part(struct chunk_walk *walk, const struct chunk_run *run, struct position *position,
		      struct bytes window, uint64_t limit)
{
	struct encoding encoding = walk->heap->process->encoding;
	uint64_t bad_bits = ((walk->heap->alignment - 1) & ~(uint64_t)CHUNK_FLAGS) | CHUNK_IS_MAPPED |
			    (run->arena->is_main ? CHUNK_NOT_MAIN : 0);

	if (encoding.big_endian)
		return walk_window(walk, position, window, limit, bad_bits, encoding.word, true);
	return encoding.word == 8 ? walk_window(walk, position, window, limit, bad_bits, 8, false)
				  : walk_window(walk, position, window, limit, bad_bits, 4, false);
}

/* When an arena moves on to other memory, it closes the old with headers that are too small for a block. */
static bool is_fence(const struct malloc_heap *heap, const struct chunk_run *run, const struct position *position)
{
	uint64_t size = position->head & ~(uint64_t)CHUNK_FLAGS, header_size = 2 * heap->word, next;

	if (!run->arena->is_main)
		return size <= header_size && run->end - position->address <= 2 * heap->min_size;
	return size == header_size && memory_word(heap->process, position->address + size + heap->word, &next) &&
	       (next & ~(uint64_t)CHUNK_PREVIOUS_IN_USE) == header_size;
}

static bool is_sound_top(const struct malloc_heap *heap, const struct chunk_run *run, const struct position *position)
{
	uint64_t size = position->head & ~(uint64_t)CHUNK_FLAGS;

	if (!(position->head & CHUNK_PREVIOUS_IN_USE) || size > run->arena->size)
		return false;
	/* The end may have been rounded down. */
	return !run->end_is_known || run->end - (position->address + size) < heap->alignment;
}

/* Judges a header that is not a plain one. */
static enum chunks_end end_run(struct chunk_walk *walk, struct chunk_run *run, const struct position *position)
{
	const struct malloc_heap *heap = walk->heap;
	struct chunk previous = position->previous;
	bool is_top = position->address == run->arena->top;
	bool is_sound = is_top ? is_sound_top(heap, run, position) : is_fence(heap, run, position);

	if (is_sound && !(position->head & CHUNK_PREVIOUS_IN_USE)) {
		if (!take_free(walk, position->address, position->stated_size, previous))
			return CHUNKS_DAMAGED;
	} else if (walk->census && previous.size) {
		census_add(walk->census, chunk_block(heap, previous.address), previous.size - heap->word,
			   previous.words[0]);
	}
	if (!is_sound)
		return blame(walk, position->address, previous,
			     arena_printf(heap->process->arena, "%sits size is %s",
					  is_top ? "it is the free end of the heap, and " : "",
					  chunks_show_word(heap, position->address + heap->word)));
	uint64_t size = position->head & ~(uint64_t)CHUNK_FLAGS;
	walk->free_bytes += is_top ? size : 0;
	run->reached = is_top ? position->address + size : (position->address | (MEMORY_PAGE_SIZE - 1)) + 1;
	return CHUNKS_WHOLE;
}

enum chunks_end chunks_walk(struct chunk_walk *walk, struct chunk_run *run)
{
	const struct malloc_heap *heap = walk->heap;
	struct process *process = heap->process;
	uint64_t top = run->arena->top, limit = top >= run->first && top < run->end ? top : run->end;
	struct position position = {.address = run->first};

	walk->window = walk->window ?: arena_resize(process->arena, NULL, 1, WINDOW_SIZE);
	walk->free_bytes = 0;
	for (uint64_t size = MEMORY_PAGE_SIZE;;
	     size = position.previous.size < LARGE_CHUNK ? WINDOW_SIZE : MEMORY_PAGE_SIZE) {
		uint64_t start = run->reached = position.address;
		if (walk->budget < size || deadline_passed)
			return CHUNKS_TOO_MANY;
		size = min_u64(size, max_u64(run->end - min_u64(start, run->end), 2 * heap->word));
		struct bytes window = {walk->window, chunks_read(process, start, walk->window, (size_t)size)};
		walk->budget -= max_u64(window.size, MEMORY_PAGE_SIZE);
		if (window.size < min_u64(size, heap->min_size))
			return CHUNKS_MISSING;
		if (start < limit && !walk_part(walk, run, &position, window, limit)) {
			run->reached = position.address;
			return CHUNKS_DAMAGED;
		}
		if (position.address != start)
			continue;
		position.stated_size = decode_uint(window.data, heap->word, process->encoding.big_endian);
		position.head = decode_uint(window.data + heap->word, heap->word, process->encoding.big_endian);
		return end_run(walk, run, &position);
	}
}
