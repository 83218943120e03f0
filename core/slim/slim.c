#include "core/slim/slim.h"

#include "core/elf_core.h"
#include "core/slim/restore.h"
#include "core/slim/virtual_core.h"

enum {
	CHUNK_SIZE = 64 * 1024
};

/* A slim core about to be written. Each piece has the offset of its bytes in the whole core. */
struct layout {
	struct process *process;
	const struct core_file *core;
	bool is_virtual;
	struct slim_output output;
	VEC(struct segment) notes, loads;
	uint64_t kept; /* the bytes of all pieces */
	uint8_t *chunk;
};

void slim_keep(struct slim *slim, uint64_t address, uint64_t before, uint64_t after)
{
	uint64_t in_page = MEMORY_PAGE_SIZE - 1;
	uint64_t start = address - min_u64(before, address);
	uint64_t end = address + min_u64(after, UINT64_MAX - address);
	struct slim_range range = {start & ~in_page, end + min_u64(-end & in_page, UINT64_MAX - end)};
	struct slim_range *last = slim->ranges.count ? vec_last(&slim->ranges) : &range;

	/* A deep stack comes frame by frame. */
	if (slim->ranges.count && last->start <= range.start && range.start <= last->end)
		last->end = max_u64(last->end, range.end);
	else
		vec_push(slim->process->arena, &slim->ranges, range);
}

void slim_keep_served(struct slim *slim)
{
	const struct map *served = &slim->process->memory.served;

	for (size_t i = 0; i < served->room; i++)
		if (served->entries[i].value)
			slim_keep(slim, served->entries[i].key, 0, MEMORY_PAGE_SIZE);
}

/* How many bytes the source has from the offset on without a gap, up to `size`. */
static uint64_t measure(const struct layout *layout, uint64_t offset, uint64_t size)
{
	struct byte_source *source = layout->core->bytes;
	uint64_t done = 0;

	while (done < size) {
		size_t wanted = (size_t)min_u64(size - done, CHUNK_SIZE);
		size_t got = source->read(source, offset + done, layout->chunk, wanted);
		done += got;
		if (got < wanted)
			break;
	}
	return done;
}

/* Segments that name the same bytes again must not make the copy larger than the core. */
static uint64_t take(struct layout *layout, uint64_t offset, uint64_t size)
{
	uint64_t taken = measure(layout, offset, min_u64(size, layout->core->bytes->size - layout->kept));

	layout->kept += taken;
	return taken;
}

static void add_notes(struct layout *layout)
{
	vec_each (segment, &layout->core->segments) {
		uint64_t size = segment->type == PT_NOTE ? take(layout, segment->offset, segment->file_size) : 0;
		if (size)
			vec_push(layout->process->arena, &layout->notes,
				 (struct segment){.type = PT_NOTE, .offset = segment->offset, .file_size = size});
	}
}

/* How far to go on from an offset that could not be read, up to `size`. */
static uint64_t gap_size(const struct byte_source *source, uint64_t offset, uint64_t size)
{
	size_t below = vec_count_up_to(&source->lost, offset);
	uint64_t lost_end = below ? source->lost.at[below - 1].end : 0;

	return offset < lost_end ? min_u64(lost_end - offset, size) : size;
}

static void add_loads(struct layout *layout, const struct mapping *mapping, struct slim_range range)
{
	uint64_t size = layout->core->bytes->size;
	uint64_t offset =
		layout->is_virtual ? virtual_core_offset(layout->core, layout->process, mapping) : mapping->offset;
	uint64_t in_source = min_u64(mapping->dumped, size - min_u64(size, offset));
	uint64_t end = min_u64(range.end - mapping->start, in_source);

	for (uint64_t into = range.start - min_u64(range.start, mapping->start); into < end && layout->kept < size;) {
		uint64_t taken = take(layout, offset + into, end - into);
		if (taken)
			vec_push(layout->process->arena, &layout->loads,
				 (struct segment){.type = PT_LOAD,
						  .flags = mapping->flags,
						  .offset = offset + into,
						  .address = mapping->start + into,
						  .file_size = taken,
						  .memory_size = taken});
		into += taken;
		into += gap_size(layout->core->bytes, offset + into, end - into);
	}
}

/* gdb takes anonymous memory that was not dumped for zeros, as it is if the process never touched it. */
static void add_undumped(struct layout *layout, const struct mapping *mapping, struct slim_range range)
{
	uint64_t start = max_u64(range.start, mapping->start + mapping->dumped), end = min_u64(range.end, mapping->end);

	if (!mapping->path && start < end)
		vec_push(layout->process->arena, &layout->loads,
			 (struct segment){.type = PT_LOAD,
					  .flags = mapping->flags,
					  .address = start,
					  .memory_size = end - start});
}

static void add_ranges(struct layout *layout, struct slim *slim)
{
	const struct memory *memory = &slim->process->memory;

	vec_sort(&slim->ranges, compare_keys);
	for (size_t i = 0; i < slim->ranges.count;) {
		struct slim_range range = slim->ranges.at[i];
		for (; i < slim->ranges.count && slim->ranges.at[i].start <= range.end; i++)
			range.end = max_u64(range.end, slim->ranges.at[i].end);
		for (const struct mapping *mapping = mapping_from(slim->process, range.start);
		     mapping && mapping <= vec_last(&memory->mappings) && mapping->start < range.end; mapping++) {
			add_loads(layout, mapping, range);
			add_undumped(layout, mapping, range);
		}
	}
}

static void put(const struct layout *layout, const void *data, size_t size)
{
	layout->output.put(layout->output.context, data, size);
}

static void put_uint(const struct layout *layout, uint64_t value, size_t size)
{
	uint8_t bytes[sizeof value];

	encode_uint(bytes, size, layout->process->encoding.big_endian, value);
	put(layout, bytes, size);
}

static void put_word(const struct layout *layout, uint64_t value)
{
	put_uint(layout, value, layout->process->encoding.word);
}

static size_t header_size(struct encoding encoding)
{
	return encoding.word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
}

static size_t section_size(struct encoding encoding)
{
	return encoding.word == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

/* `sections_at` is 0 unless the count needs a section header. */
static void put_header(const struct layout *layout, uint64_t count, uint64_t sections_at)
{
	const struct elf_header *header = &layout->process->header;
	uint8_t identity[EI_NIDENT] = ELFMAG;

	identity[EI_CLASS] = header->encoding.word == 8 ? ELFCLASS64 : ELFCLASS32;
	identity[EI_DATA] = header->encoding.big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	identity[EI_VERSION] = EV_CURRENT;
	put(layout, identity, sizeof identity);
	put_uint(layout, ET_CORE, 2);
	put_uint(layout, header->machine, 2);
	put_uint(layout, EV_CURRENT, 4);
	put_word(layout, 0); /* e_entry */
	put_word(layout, header_size(header->encoding));
	put_word(layout, sections_at);
	put_uint(layout, header->flags, 4);
	put_uint(layout, header_size(header->encoding), 2);
	put_uint(layout, elf_segment_size(header->encoding), 2);
	put_uint(layout, min_u64(count, PN_XNUM), 2);
	put_uint(layout, sections_at ? section_size(header->encoding) : 0, 2);
	put_uint(layout, sections_at ? 1 : 0, 2);
	put_uint(layout, SHN_UNDEF, 2);
}

static void put_count_section(const struct layout *layout, uint64_t count)
{
	put_uint(layout, 0, 8); /* sh_name and sh_type */
	for (unsigned field = 0; field < 3; field++)
		put_word(layout, 0); /* sh_flags, sh_addr and sh_offset */
	put_word(layout, 1);         /* sh_size: the number of sections */
	put_uint(layout, SHN_UNDEF, 4);
	put_uint(layout, count, 4);
	put_word(layout, 0);
	put_word(layout, 0);
}

/* Puts the program header of a piece that will be written at *offset, and advances that. */
static void put_segment(const struct layout *layout, const struct segment *piece, uint64_t *offset)
{
	bool wide = layout->process->encoding.word == 8;

	put_uint(layout, piece->type, 4);
	if (wide)
		put_uint(layout, piece->flags, 4);
	put_word(layout, *offset);
	put_word(layout, piece->address);
	put_word(layout, 0); /* p_paddr */
	put_word(layout, piece->file_size);
	put_word(layout, piece->memory_size);
	if (!wide)
		put_uint(layout, piece->flags, 4);
	put_word(layout, piece->type == PT_NOTE ? 4 : 1);
	*offset += piece->file_size;
}

static uint64_t own_note_size(const struct layout *layout)
{
	return 3 * sizeof(uint64_t) + layout->core->segments.count * SLIM_NOTE_SEGMENT_SIZE +
	       (layout->notes.count + layout->loads.count) * sizeof(uint64_t);
}

static void put_note_header(const struct layout *layout, uint32_t type, uint64_t size)
{
	static const char owner[SLIM_NOTE_HEADER_SIZE - sizeof(Elf32_Nhdr)] = SLIM_NOTE_OWNER;

	put_uint(layout, sizeof SLIM_NOTE_OWNER, 4);
	put_uint(layout, size, 4);
	put_uint(layout, type, 4);
	put(layout, owner, sizeof owner);
}

static void put_own_note(const struct layout *layout)
{
	const struct process *process = layout->process;

	put_note_header(layout, SLIM_NOTE_TYPE, own_note_size(layout));
	put_uint(layout, layout->core->bytes->size, 8);
	put_uint(layout, process->missing_size, 8);
	put_uint(layout, layout->core->segments.count, 8);
	vec_each (segment, &layout->core->segments) {
		put_uint(layout, segment->type, 4);
		put_uint(layout, segment->flags, 4);
		put_uint(layout, segment->offset, 8);
		put_uint(layout, segment->address, 8);
		put_uint(layout, segment->file_size, 8);
		put_uint(layout, segment->memory_size, 8);
	}
	vec_each (piece, &layout->notes)
		put_uint(layout, piece->offset, 8);
	vec_each (piece, &layout->loads)
		put_uint(layout, piece->offset, 8);
}

static void put_piece(const struct layout *layout, const struct segment *piece)
{
	struct byte_source *source = layout->core->bytes;

	for (uint64_t done = 0; done < piece->file_size; done += CHUNK_SIZE) {
		size_t wanted = (size_t)min_u64(piece->file_size - done, CHUNK_SIZE);
		put(layout, layout->chunk, source->read(source, piece->offset + done, layout->chunk, wanted));
	}
}

void slim_write(struct slim *slim, struct slim_output output)
{
	struct process *process = slim->process;
	struct layout layout = {
		.process = process, .output = output, .chunk = arena_alloc(process->arena, 1, CHUNK_SIZE)};

	layout.core = elf_core_file_of(process);
	layout.is_virtual = !layout.core;
	if (layout.is_virtual)
		layout.core = virtual_core_of(process);
	bool missed = layout.core->bytes->missed;
	add_notes(&layout);
	add_ranges(&layout, slim);

	struct segment own = {.type = PT_NOTE, .file_size = SLIM_NOTE_HEADER_SIZE + own_note_size(&layout)};
	own.file_size += missed ? SLIM_NOTE_HEADER_SIZE + SLIM_LOSS_SIZE : 0;
	uint64_t count = layout.notes.count + 1 + layout.loads.count;
	uint64_t offset = header_size(process->encoding) + count * elf_segment_size(process->encoding);
	uint64_t sections_at = count < PN_XNUM ? 0 : offset + layout.kept + own.file_size;
	put_header(&layout, count, sections_at);
	vec_each (piece, &layout.notes)
		put_segment(&layout, piece, &offset);
	put_segment(&layout, &own, &offset);
	vec_each (piece, &layout.loads)
		put_segment(&layout, piece, &offset);

	vec_each (piece, &layout.notes)
		put_piece(&layout, piece);
	put_own_note(&layout);
	if (missed) {
		put_note_header(&layout, SLIM_LOSS_TYPE, SLIM_LOSS_SIZE);
		put_uint(&layout, 0, SLIM_LOSS_SIZE);
	}
	vec_each (piece, &layout.loads)
		put_piece(&layout, piece);
	if (sections_at)
		put_count_section(&layout, count);
}
