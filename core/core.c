#include "core/core.h"

#include "base/limits.h"
#include "core/module_map.h"
#include "core/slim.h"

#include <inttypes.h>

static bool read_header(struct core *core, struct error *error)
{
	struct bytes start = source_load(core->arena, core->source, 0, ELF_HEADER_MAX_SIZE);

	if (!start.size)
		return error_set(error, "the file is empty (was ulimit -c 0, or the disk full?)");
	if (!elf_has_magic(start))
		return error_set(error, "not an ELF file");
	if (!elf_parse_header(start, &core->header))
		return error_set(error, "the ELF header is cut short or damaged");
	if (core->header.type != ET_CORE)
		return error_set(error, "not a core dump, but %s",
				 core->header.type == ET_EXEC || core->header.type == ET_DYN
					 ? "a program or library"
					 : "another kind of ELF file");
	core->encoding = core->header.encoding;
	if (core->header.segment_size != elf_segment_size(core->encoding))
		return error_set(error, "the ELF header is damaged: program headers of %u bytes",
				 core->header.segment_size);
	return true;
}

/* With PN_XNUM the count is in a section header at the core's end, which truncation loses first. The kernel's table
 * begins with the notes' header and is followed by the notes, so their offset tells the count as well. */
static uint64_t count_segments(struct core *core)
{
	const struct elf_header *header = &core->header;

	if (header->segment_count != PN_XNUM)
		return header->segment_count;
	size_t field = core->encoding.word == 8 ? offsetof(Elf64_Shdr, sh_info) : offsetof(Elf32_Shdr, sh_info);
	struct bytes count = source_load(core->arena, core->source, header->sections_at + field, 4);
	if (header->sections_at && count.size == 4)
		return decode_uint(count.data, 4, core->encoding.big_endian);

	struct bytes entry = source_load(core->arena, core->source, header->segments_at, header->segment_size);
	const struct segment *notes = elf_find_segment(elf_parse_segments(core->arena, entry, core->encoding), PT_NOTE);
	if (notes && notes->offset > header->segments_at)
		return (notes->offset - header->segments_at) / header->segment_size;
	return PN_XNUM;
}

static bool read_segments(struct core *core, struct error *error)
{
	uint64_t count = count_segments(core);

	if (count > LIMIT_SEGMENTS)
		return error_set(error, "%" PRIu64 " segments are more than the limit of %d", count, LIMIT_SEGMENTS);
	uint64_t size = count * core->header.segment_size;
	struct bytes table = source_load(core->arena, core->source, core->header.segments_at, size);
	core->segments = elf_parse_segments(core->arena, table, core->encoding);

	uint64_t promised = core->header.segments_at + size;
	vec_each (segment, &core->segments)
		if ((segment->type == PT_LOAD || segment->type == PT_NOTE) && segment->file_size)
			promised = max_u64(promised, segment->offset + segment->file_size);
	core->missing_size = promised - min_u64(promised, core->source->size);
	slim_restore(core);
	return true;
}

/* How much is missing, and the likely cause. */
static const char *explain_truncation(const struct core *core)
{
	uint64_t size = core->source->size;
	/* The shell sets the limit in blocks of 512 or 1,024 bytes. */
	const char *guess =
		size % 512 == 0 ? "a size limit such as ulimit -c, or a full disk?" : "an interrupted copy?";

	return arena_printf(core->arena, "%" PRIu64 " of %" PRIu64 " bytes are missing (%s)", core->missing_size,
			    size + core->missing_size, core->source->fault ? core->source->fault : guess);
}

static void explain_lack_of_threads(const struct core *core, struct error *error)
{
	const struct segment *notes = elf_find_segment(core->segments, PT_NOTE);
	const struct segment *memory = elf_find_segment(core->segments, PT_LOAD);

	if (!core->missing_size)
		error_set(error, "the core has no threads (no NT_PRSTATUS note)");
	else
		error_set(error, "the core is truncated before its first thread's registers: %s%s",
			  explain_truncation(core),
			  notes && memory && notes->offset > memory->offset ? "; gcore writes the registers last" : "");
}

struct core *core_open(struct arena *arena, struct source *source, const struct core_options *options,
		       struct warnings *warnings, struct error *error)
{
	struct core *core = arena_new(arena, struct core);

	*core = (struct core){.arena = arena, .warnings = warnings, .source = source, .files = options->files};
	if (!read_header(core, error) || !read_segments(core, error) || !notes_read(core, error))
		return NULL;
	if (!core->notes.threads.count) {
		explain_lack_of_threads(core, error);
		return NULL;
	}
	if (core->missing_size)
		warnings_add(warnings, "the core is truncated: %s", explain_truncation(core));

	core->machine = options->find_machine(&core->header);
	core->code_mask = word_mask(core->encoding);
	if (core->machine) {
		core->code_mask &= ~(uint64_t)core->machine->mode_bit;
		if (core->machine->foreign_code_bits)
			core->code_mask &= ~core->machine->foreign_code_bits(core);
	}
	memory_open(core, options->record_pages);
	module_map_build(core);
	return core;
}
