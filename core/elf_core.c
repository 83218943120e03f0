#include "core/elf_core.h"

#include "base/limits.h"
#include "core/notes.h"
#include "core/slim/restore.h"

#include <inttypes.h>

struct elf_core {
	struct process_source source;
	struct byte_source *input;
	struct core_file file; /* that of a slim core is the whole core's, with holes */
};

static bool read_header(struct core_file *core, struct process *process, struct error *error)
{
	struct bytes start = byte_source_load(process->arena, core->bytes, 0, ELF_HEADER_MAX_SIZE);

	if (!start.size)
		return error_set(error, "the file is empty (was ulimit -c 0, or the disk full?)");
	if (!elf_has_magic(start))
		return error_set(error, "not an ELF file");
	if (!elf_parse_header(start, &process->header))
		return error_set(error, "the ELF header is cut short or damaged");
	if (process->header.type != ET_CORE)
		return error_set(error, "not a core dump, but %s",
				 process->header.type == ET_EXEC || process->header.type == ET_DYN
					 ? "a program or library"
					 : "another kind of ELF file");
	process_set_machine(process, &process->header);
	if (process->header.segment_size != elf_segment_size(process->encoding))
		return error_set(error, "the ELF header is damaged: program headers of %u bytes",
				 process->header.segment_size);
	return true;
}

/* With PN_XNUM the count is in a section header at the core's end, which truncation loses first. The kernel's table
 * begins with the notes' header and is followed by the notes, so their offset tells the count as well. */
static uint64_t count_segments(struct core_file *core, struct process *process)
{
	const struct elf_header *header = &process->header;

	if (header->segment_count != PN_XNUM)
		return header->segment_count;
	size_t field = process->encoding.word == 8 ? offsetof(Elf64_Shdr, sh_info) : offsetof(Elf32_Shdr, sh_info);
	struct bytes count = byte_source_load(process->arena, core->bytes, header->sections_at + field, 4);
	if (header->sections_at && count.size == 4)
		return decode_uint(count.data, 4, process->encoding.big_endian);

	struct bytes entry = byte_source_load(process->arena, core->bytes, header->segments_at, header->segment_size);
	const struct segment *notes =
		elf_find_segment(elf_parse_segments(process->arena, entry, process->encoding), PT_NOTE);
	if (notes && notes->offset > header->segments_at)
		return (notes->offset - header->segments_at) / header->segment_size;
	return PN_XNUM;
}

static bool read_segments(struct core_file *core, struct process *process, struct error *error)
{
	uint64_t count = count_segments(core, process);

	if (count > LIMIT_SEGMENTS)
		return error_set(error, "%" PRIu64 " segments are more than the limit of %d", count, LIMIT_SEGMENTS);
	uint64_t size = count * process->header.segment_size;
	struct bytes table = byte_source_load(process->arena, core->bytes, process->header.segments_at, size);
	core->segments = elf_parse_segments(process->arena, table, process->encoding);

	uint64_t promised = process->header.segments_at + size;
	vec_each (segment, &core->segments)
		if ((segment->type == PT_LOAD || segment->type == PT_NOTE) && segment->file_size)
			promised = max_u64(promised, segment->offset + segment->file_size);
	process->missing_size = promised - min_u64(promised, core->bytes->size);
	slim_restore(core, process);
	return true;
}

/* How much is missing, and the likely cause. */
static const char *explain_truncation(const struct core_file *core, const struct process *process)
{
	uint64_t size = core->bytes->size;
	/* The shell sets the limit in blocks of 512 or 1,024 bytes. */
	const char *guess =
		size % 512 == 0 ? "a size limit such as ulimit -c, or a full disk?" : "an interrupted copy?";

	return arena_printf(process->arena, "%" PRIu64 " of %" PRIu64 " bytes are missing (%s)", process->missing_size,
			    size + process->missing_size, core->bytes->fault ? core->bytes->fault : guess);
}

static void explain_lack_of_threads(const struct core_file *core, const struct process *process, struct error *error)
{
	const struct segment *notes = elf_find_segment(core->segments, PT_NOTE);
	const struct segment *memory = elf_find_segment(core->segments, PT_LOAD);

	if (!process->missing_size)
		error_set(error, "the core has no threads (no NT_PRSTATUS note)");
	else
		error_set(error, "the core is truncated before its first thread's registers: %s%s",
			  explain_truncation(core, process),
			  notes && memory && notes->offset > memory->offset ? "; gcore writes the registers last" : "");
}

/* Names the mappings that NT_FILE lists, and adds those that have no segment. */
static void add_files(struct core_file *core, struct process *process)
{
	struct memory *memory = &process->memory;
	size_t with_segment = memory->mappings.count, next = 0;

	vec_sort_by_key(process->arena, &core->files);
	vec_each (file, &core->files) {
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
			vec_push(process->arena, &memory->mappings,
				 (struct mapping){.start = covered,
						  .end = file->end,
						  .path = file->path,
						  .file_offset = file->offset + (covered - file->start)});
	}
	if (memory->mappings.count > with_segment)
		mappings_sort(memory);
}

static void add_mappings(struct core_file *core, struct process *process)
{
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
			vec_push(process->arena, &process->memory.mappings, mapping);
	}
	mappings_sort(&process->memory);
	add_files(core, process);
	process->lists_files = core->files.count;
}

static size_t read_memory(struct process_source *source, const struct mapping *mapping, uint64_t address, void *buffer,
			  size_t size)
{
	struct byte_source *bytes = ((struct elf_core *)source)->file.bytes;

	return bytes->read(bytes, mapping->offset + (address - mapping->start), buffer, size);
}

static size_t read_memory_apart(struct process_source *source, const struct mapping *mapping, uint64_t address,
				void *buffer, size_t size)
{
	struct byte_source *bytes = ((struct elf_core *)source)->file.bytes;

	return bytes->read_apart(bytes, mapping->offset + (address - mapping->start), buffer, size);
}

static bool describe(struct process_source *source, struct process *process, struct error *error)
{
	struct elf_core *self = (struct elf_core *)source;
	struct core_file *core = &self->file;

	*core = (struct core_file){.bytes = self->input};
	if (!read_header(core, process, error) || !read_segments(core, process, error) ||
	    !notes_read(core, process, error))
		return false;
	if (!process->threads.count) {
		explain_lack_of_threads(core, process, error);
		return false;
	}
	if (process->missing_size)
		warnings_add(process->warnings, "the core is truncated: %s", explain_truncation(core, process));
	process->recorded_executable = self->input->executable;
	source->size = core->bytes->size;
	source->read_apart = core->bytes->read_apart ? read_memory_apart : NULL;
	add_mappings(core, process);
	return true;
}

static enum memory_gap explain(struct process_source *source, const struct mapping *mapping, uint64_t address)
{
	return mapping->offset + (address - mapping->start) >= source->size ? MEMORY_TRUNCATED : MEMORY_NOT_KEPT;
}

static size_t read_note(struct process_source *source, const struct thread *thread, uint32_t type, void *buffer,
			size_t size)
{
	const struct core_file *core = &((struct elf_core *)source)->file;

	for (size_t i = 0; i < thread->note_count; i++) {
		const struct note *note = &core->thread_notes.at[thread->first_note + i];
		if (note->type == type)
			return core->bytes->read(core->bytes, note->offset, buffer, (size_t)min_u64(size, note->size));
	}
	return 0;
}

struct process_source *elf_core_source(struct arena *arena, struct byte_source *bytes)
{
	struct elf_core *self = arena_new(arena, struct elf_core);

	self->source = (struct process_source){
		.describe = describe, .read = read_memory, .explain = explain, .read_note = read_note};
	self->input = bytes;
	return &self->source;
}

struct core_file *elf_core_file_of(const struct process *process)
{
	return process->source->describe == describe ? &((struct elf_core *)process->source)->file : NULL;
}
