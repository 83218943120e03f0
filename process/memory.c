#include "process/memory.h"

#include "elf/fetch.h"
#include "process/module.h"
#include "process/stack_tops.h"

#include <inttypes.h>

enum {
	NEARBY_SIZE = 256
};

bool memory_is_code(struct process *process, uint64_t address)
{
	const struct mapping *mapping = mapping_at(process, address);

	if (!mapping)
		return false;
	if (mapping->flags_known)
		return mapping->flags & PF_X;
	return mapping->module && module_may_have_code(process, mapping->module, address);
}

/* A stack is read upwards, so what lies well below the address is left out until that is asked for too. */
static void read_page(struct process *process, struct memory_page *page, const struct mapping *mapping,
		      uint64_t address)
{
	uint64_t aligned = address - address % MEMORY_PAGE_SIZE;
	bool is_first = page->start - aligned >= MEMORY_PAGE_SIZE;
	uint64_t start = max_u64(is_first ? address - address % NEARBY_SIZE : aligned, mapping->start);
	size_t size = (size_t)min_u64(MEMORY_PAGE_SIZE - (start - aligned), mapping->dumped - (start - mapping->start));

	if (!page->buffer)
		page->buffer = arena_resize(process->arena, NULL, 1, MEMORY_PAGE_SIZE);
	size_t got = process->source->read(process->source, mapping, start, page->buffer, size);
	if (got <= address - start && process->source->is_scattered) {
		got = process->source->read(process->source, mapping, address, page->buffer,
					    size - (size_t)(address - start));
		start = address;
	}
	page->start = start;
	page->bytes = (struct bytes){page->buffer, got};
}

/* Puts the dumped part of the address's page into the cache. */
static bool fill_page(struct process *process, struct memory_page *page, struct mapping *mapping, uint64_t address)
{
	const struct memory_page *top = stack_tops_page(process, address);

	if (address - mapping->start >= mapping->dumped)
		return false;
	if (top)
		*page = (struct memory_page){top->start, top->bytes, page->buffer};
	else
		read_page(process, page, mapping, address);
	if (process->memory.recording && page->bytes.size)
		map_put(process->arena, &process->memory.served, address - address % MEMORY_PAGE_SIZE, mapping);
	return address - page->start < page->bytes.size;
}

/* Only what the process could not write is sure to be as in the file. */
static struct bytes view_file(struct process *process, const struct mapping *mapping, uint64_t address)
{
	struct memory_page *fetched = &process->memory.fetched;

	if (address - fetched->start < fetched->bytes.size)
		return bytes_slice(fetched->bytes, address - fetched->start, UINT64_MAX);
	const struct image *image = mapping->module ? module_image(process, mapping->module) : NULL;

	if (!image || mapping->module->status == MODULE_MEMORY)
		return (struct bytes){0};
	const struct segment *segment = image_segment_at(image, address - mapping->module->bias);
	if (!segment || segment->flags & PF_W)
		return (struct bytes){0};
	uint64_t in_page = MEMORY_PAGE_SIZE - address % MEMORY_PAGE_SIZE;
	uint64_t into = address - mapping->module->bias - segment->address;
	struct bytes whole = image_segment_bytes(image, segment);
	struct bytes rest = bytes_slice(whole, into, min_u64(in_page, mapping->end - address));
	if (!rest.size || !fetch_is_worthwhile(image, whole))
		return rest;
	uint64_t before = min_u64(into, min_u64(address % MEMORY_PAGE_SIZE, address - mapping->start));
	if (!fetched->buffer)
		fetched->buffer = arena_resize(process->arena, NULL, 1, MEMORY_PAGE_SIZE);
	fetched->start = address - before;
	fetched->bytes = fetch_bytes(image, bytes_slice(whole, into - before, before + rest.size), fetched->buffer);
	return bytes_slice(fetched->bytes, before, UINT64_MAX);
}

/* Bytes from the address to its page's end at most, valid until the next read. */
static inline struct bytes view(struct process *process, uint64_t address, bool from_files)
{
	struct memory_page *page = &process->memory.cache[address / MEMORY_PAGE_SIZE % MEMORY_CACHED_PAGES];

	if (address - page->start >= page->bytes.size) {
		struct mapping *mapping = mapping_at(process, address);
		if (!mapping)
			return (struct bytes){0};
		if (!fill_page(process, page, mapping, address))
			return from_files ? view_file(process, mapping, address) : (struct bytes){0};
	}
	return bytes_slice(page->bytes, address - page->start, UINT64_MAX);
}

struct bytes memory_view(struct process *process, uint64_t address)
{
	return view(process, address, true);
}

/* The bytes, if they lie in a page that has been read; or NULL. */
static inline const uint8_t *at_hand(const struct process *process, uint64_t address, size_t size)
{
	const struct memory_page *page = &process->memory.cache[address / MEMORY_PAGE_SIZE % MEMORY_CACHED_PAGES];
	uint64_t offset = address - page->start;

	return bytes_hold(page->bytes, offset, size) ? page->bytes.data + offset : NULL;
}

static size_t copy_out(struct process *process, uint64_t address, void *buffer, size_t size, bool from_files)
{
	size_t done = 0;

	while (done < size) {
		struct bytes part = bytes_slice(view(process, address + done, from_files), 0, size - done);
		if (!part.size)
			break;
		memcpy((char *)buffer + done, part.data, part.size);
		done += part.size;
	}
	return done;
}

size_t memory_read_some(struct process *process, uint64_t address, void *buffer, size_t size)
{
	return copy_out(process, address, buffer, size, true);
}

size_t memory_read_dumped(struct process *process, uint64_t address, void *buffer, size_t size)
{
	return copy_out(process, address, buffer, size, false);
}

size_t memory_peek(struct process *process, uint64_t address, void *buffer, size_t size)
{
	const struct mapping *mapping =
		process->memory.recording || at_hand(process, address, size) ? NULL : mapping_at(process, address);

	if (mapping && size <= mapping->dumped && address - mapping->start <= mapping->dumped - size &&
	    process->source->read(process->source, mapping, address, buffer, size) == size)
		return size;
	return memory_read_dumped(process, address, buffer, size);
}

static enum memory_gap gap_at(const struct process *process, uint64_t address)
{
	const struct mapping *mapping = mapping_at(process, address);

	if (!mapping)
		return process->memory.is_partial ? MEMORY_NOT_DUMPED : MEMORY_UNMAPPED;
	if (address - mapping->start >= mapping->dumped)
		return MEMORY_NOT_DUMPED;
	return process->source->explain(process->source, mapping, address);
}

enum memory_gap memory_read(struct process *process, uint64_t address, void *buffer, size_t size)
{
	size_t done = memory_read_some(process, address, buffer, size);

	return done == size ? MEMORY_PRESENT : gap_at(process, address + done);
}

static __attribute__((noinline)) bool read_uint(struct process *process, uint64_t address, size_t size, uint64_t *value)
{
	uint8_t joined[8];
	struct bytes bytes = view(process, address, true);

	if (size > sizeof joined || !bytes.data)
		return false;
	if (bytes.size < size) {
		if (memory_read_some(process, address, joined, size) != size)
			return false;
		bytes.data = joined;
	}
	*value = decode_uint(bytes.data, size, process->encoding.big_endian);
	return true;
}

/* A walk asks for several words in each frame, nearly all from a page that is at hand. */
bool memory_uint(struct process *process, uint64_t address, size_t size, uint64_t *value)
{
	const uint8_t *bytes = size <= sizeof *value ? at_hand(process, address, size) : NULL;

	if (!bytes)
		return read_uint(process, address, size, value);
	*value = decode_uint(bytes, size, process->encoding.big_endian);
	return true;
}

bool memory_word(struct process *process, uint64_t address, uint64_t *value)
{
	return memory_uint(process, address, process->encoding.word, value);
}

struct bytes memory_load(struct process *process, uint64_t address, uint64_t size)
{
	uint8_t *buffer = NULL;
	size_t done = 0, room = 0;

	/* The buffer grows with what is really there. */
	while (done == room && done < size) {
		room = (size_t)min_u64(size, max_u64(MEMORY_PAGE_SIZE, min_u64((uint64_t)room * 2, SIZE_MAX)));
		buffer = arena_resize(process->arena, buffer, room, 1);
		done += memory_read_some(process, address + done, buffer + done, room - done);
	}
	return (struct bytes){buffer, done};
}

char *memory_string(struct process *process, uint64_t address, size_t limit)
{
	size_t length = 0;

	while (length < limit) {
		struct bytes part = bytes_slice(view(process, address + length, true), 0, limit - length);
		if (!part.size)
			return NULL;
		size_t used = strnlen((const char *)part.data, part.size);
		length += used;
		if (used < part.size)
			break;
	}
	char *text = arena_array(process->arena, length + 1, char);
	memory_read_some(process, address, text, length);
	return text;
}

const char *memory_explain(struct process *process, const char *what, uint64_t address)
{
	static const char *const reasons[] = {
		[MEMORY_PRESENT] = "cannot be read whole",
		[MEMORY_UNMAPPED] = "is not mapped",
		[MEMORY_NOT_DUMPED] = "was left out of the core (coredump_filter?)",
		[MEMORY_TRUNCATED] = "is not in the core, which is truncated (ulimit -c?)",
		[MEMORY_NOT_KEPT] = "was not kept from the stream (try --spool) or in the slim core",
	};
	uint8_t word[8];
	enum memory_gap gap = memory_read(process, address, word, process->encoding.word);

	return arena_printf(process->arena, "%s at 0x%" PRIx64 " %s", what, address,
			    gap == MEMORY_NOT_DUMPED && process->source->is_scattered
				    ? "is not among the pieces that the dump holds"
				    : reasons[gap]);
}
