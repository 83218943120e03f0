#include "core/memory.h"

#include "core/core.h"
#include "core/image.h"

#include <inttypes.h>

/* Of mappings with one start, the longest comes first. */
static int compare_mappings(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return a->start != b->start ? compare_u64(a->start, b->start) : compare_u64(b->end, a->end);
}

/* An IA-64 core lists the gate's own segments inside the one that holds them. */
static void sort_and_drop_overlaps(struct memory *memory)
{
	size_t kept = 0;
	bool sorted = true;

	for (size_t i = 1; i < memory->mappings.count; i++)
		sorted &= memory->mappings.at[i - 1].start < memory->mappings.at[i].start;
	if (!sorted)
		vec_sort(&memory->mappings, compare_mappings);
	vec_each (mapping, &memory->mappings)
		if (!kept || mapping->start >= memory->mappings.at[kept - 1].end)
			memory->mappings.at[kept++] = *mapping;
	memory->mappings.count = kept;
}

/* Names the mappings that NT_FILE lists, and adds those that have no segment. */
static void add_files(struct core *core)
{
	struct memory *memory = &core->memory;
	size_t with_segment = memory->mappings.count, next = 0;

	vec_sort_by_key(core->arena, &core->notes.files);
	vec_each (file, &core->notes.files) {
		uint64_t covered = file->start;
		while (next < with_segment && memory->mappings.at[next].start < file->start)
			next++;
		for (; next < with_segment && memory->mappings.at[next].start < file->end; next++) {
			struct mapping *mapping = &memory->mappings.at[next];
			mapping->path = file->path;
			mapping->file_offset = file->offset + (mapping->start - file->start);
			covered = mapping->end;
		}
		if (covered < file->end)
			vec_push(core->arena, &memory->mappings,
				 (struct mapping){.start = covered,
						  .end = file->end,
						  .path = file->path,
						  .file_offset = file->offset + (covered - file->start)});
	}
	if (memory->mappings.count > with_segment)
		sort_and_drop_overlaps(memory);
}

void memory_open(struct core *core, bool recording)
{
	core->memory.recording = recording;
	vec_each (segment, &core->segments) {
		struct mapping mapping = {
			.start = segment->address,
			.end = segment->address + segment->memory_size,
			.offset = segment->offset,
			.dumped = min_u64(segment->file_size, segment->memory_size),
			.flags = segment->flags,
			.flags_known = true,
		};
		if (segment->type == PT_LOAD && mapping.start < mapping.end && mapping.offset <= INT64_MAX)
			vec_push(core->arena, &core->memory.mappings, mapping);
	}
	sort_and_drop_overlaps(&core->memory);
	add_files(core);
}

struct mapping *memory_mapping_from(const struct core *core, uint64_t address)
{
	const struct memory *memory = &core->memory;
	size_t below = vec_count_up_to(&memory->mappings, address);

	if (below && address < memory->mappings.at[below - 1].end)
		return &memory->mappings.at[below - 1];
	return below < memory->mappings.count ? &memory->mappings.at[below] : NULL;
}

struct mapping *memory_mapping(const struct core *core, uint64_t address)
{
	struct mapping *mapping = memory_mapping_from(core, address);

	return mapping && mapping->start <= address ? mapping : NULL;
}

bool memory_is_code(struct core *core, uint64_t address)
{
	const struct mapping *mapping = memory_mapping(core, address);

	if (!mapping)
		return false;
	if (mapping->flags_known)
		return mapping->flags & PF_X;
	return mapping->module && module_may_have_code(core, mapping->module, address);
}

/* Reads the dumped part of the address's page into the cache. */
static bool fill_page(struct core *core, struct memory_page *page, struct mapping *mapping, uint64_t address)
{
	uint64_t aligned = address & ~(uint64_t)(MEMORY_PAGE_SIZE - 1);
	uint64_t start = max_u64(aligned, mapping->start), into = start - mapping->start;

	if (address - mapping->start >= mapping->dumped)
		return false;
	if (!page->buffer)
		page->buffer = arena_resize(core->arena, NULL, 1, MEMORY_PAGE_SIZE);
	size_t size = (size_t)min_u64(MEMORY_PAGE_SIZE - (start - aligned), mapping->dumped - into);
	page->start = start;
	page->bytes = (struct bytes){page->buffer,
				     core->source->read(core->source, mapping->offset + into, page->buffer, size)};
	if (core->memory.recording && page->bytes.size)
		map_put(core->arena, &core->memory.served, aligned, mapping);
	return address - start < page->bytes.size;
}

/* Only what the process could not write is sure to be as in the file. */
static struct bytes view_file(struct core *core, const struct mapping *mapping, uint64_t address)
{
	const struct image *image = mapping->module ? module_image(core, mapping->module) : NULL;

	if (!image || mapping->module->status == MODULE_MEMORY)
		return (struct bytes){0};
	const struct segment *segment = image_segment_at(image, address - mapping->module->bias);
	if (!segment || segment->flags & PF_W)
		return (struct bytes){0};
	uint64_t in_page = MEMORY_PAGE_SIZE - address % MEMORY_PAGE_SIZE;
	return bytes_slice(image_at(image, address - mapping->module->bias), 0,
			   min_u64(in_page, mapping->end - address));
}

/* Bytes from the address to its page's end at most, valid until the next read. */
static inline struct bytes view(struct core *core, uint64_t address, bool from_files)
{
	struct memory_page *page = &core->memory.cache[address / MEMORY_PAGE_SIZE % MEMORY_CACHED_PAGES];

	if (address - page->start >= page->bytes.size) {
		struct mapping *mapping = memory_mapping(core, address);
		if (!mapping)
			return (struct bytes){0};
		if (!fill_page(core, page, mapping, address))
			return from_files ? view_file(core, mapping, address) : (struct bytes){0};
	}
	return bytes_slice(page->bytes, address - page->start, UINT64_MAX);
}

static size_t copy_out(struct core *core, uint64_t address, void *buffer, size_t size, bool from_files)
{
	size_t done = 0;

	while (done < size) {
		struct bytes part = bytes_slice(view(core, address + done, from_files), 0, size - done);
		if (!part.size)
			break;
		memcpy((char *)buffer + done, part.data, part.size);
		done += part.size;
	}
	return done;
}

size_t memory_read_some(struct core *core, uint64_t address, void *buffer, size_t size)
{
	return copy_out(core, address, buffer, size, true);
}

size_t memory_read_dumped(struct core *core, uint64_t address, void *buffer, size_t size)
{
	return copy_out(core, address, buffer, size, false);
}

static enum memory_gap gap_at(const struct core *core, uint64_t address)
{
	const struct mapping *mapping = memory_mapping(core, address);

	if (!mapping)
		return MEMORY_UNMAPPED;
	if (address - mapping->start >= mapping->dumped)
		return MEMORY_NOT_DUMPED;
	return mapping->offset + (address - mapping->start) >= core->source->size ? MEMORY_TRUNCATED : MEMORY_NOT_KEPT;
}

enum memory_gap memory_read(struct core *core, uint64_t address, void *buffer, size_t size)
{
	size_t done = memory_read_some(core, address, buffer, size);

	return done == size ? MEMORY_PRESENT : gap_at(core, address + done);
}

static __attribute__((noinline)) bool read_uint(struct core *core, uint64_t address, size_t size, uint64_t *value)
{
	uint8_t joined[8];
	struct bytes bytes = view(core, address, true);

	if (size > sizeof joined)
		return false;
	if (bytes.size < size) {
		if (memory_read_some(core, address, joined, size) != size)
			return false;
		bytes.data = joined;
	}
	*value = decode_uint(bytes.data, size, core->encoding.big_endian);
	return true;
}

/* A walk asks for several words in each frame, nearly all from a page that is at hand. */
bool memory_uint(struct core *core, uint64_t address, size_t size, uint64_t *value)
{
	const struct memory_page *page = &core->memory.cache[address / MEMORY_PAGE_SIZE % MEMORY_CACHED_PAGES];
	uint64_t offset = address - page->start;

	if (size > sizeof *value || offset >= page->bytes.size || size > page->bytes.size - offset)
		return read_uint(core, address, size, value);
	*value = decode_uint(page->bytes.data + offset, size, core->encoding.big_endian);
	return true;
}

bool memory_word(struct core *core, uint64_t address, uint64_t *value)
{
	return memory_uint(core, address, core->encoding.word, value);
}

struct bytes memory_load(struct core *core, uint64_t address, uint64_t size)
{
	uint8_t *buffer = NULL;
	size_t done = 0, room = 0;

	/* The buffer grows with what is really there. */
	while (done == room && done < size) {
		room = (size_t)min_u64(size, max_u64(MEMORY_PAGE_SIZE, min_u64((uint64_t)room * 2, SIZE_MAX)));
		buffer = arena_resize(core->arena, buffer, room, 1);
		done += memory_read_some(core, address + done, buffer + done, room - done);
	}
	return (struct bytes){buffer, done};
}

char *memory_string(struct core *core, uint64_t address, size_t limit)
{
	size_t length = 0;

	while (length < limit) {
		struct bytes part = bytes_slice(view(core, address + length, true), 0, limit - length);
		if (!part.size)
			return NULL;
		size_t used = strnlen((const char *)part.data, part.size);
		length += used;
		if (used < part.size)
			break;
	}
	char *text = arena_array(core->arena, length + 1, char);
	memory_read_some(core, address, text, length);
	return text;
}

const char *memory_explain(struct core *core, const char *what, uint64_t address)
{
	static const char *const reasons[] = {
		[MEMORY_PRESENT] = "cannot be read whole",
		[MEMORY_UNMAPPED] = "is not mapped",
		[MEMORY_NOT_DUMPED] = "was left out of the core (coredump_filter?)",
		[MEMORY_TRUNCATED] = "is not in the core, which is truncated (ulimit -c?)",
		[MEMORY_NOT_KEPT] = "was not kept from the stream (try --spool) or in the slim core",
	};
	uint8_t word[8];

	return arena_printf(core->arena, "%s at 0x%" PRIx64 " %s", what, address,
			    reasons[memory_read(core, address, word, core->encoding.word)]);
}
