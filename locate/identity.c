#include "locate/identity.h"

#include "process/module_map.h"

static const char *id_text(struct arena *arena, struct bytes build_id)
{
	return build_id.size ? elf_build_id_text(arena, build_id) : "none";
}

const char *identity_both_ids(struct arena *arena, struct bytes of_file, struct bytes of_core)
{
	return arena_printf(arena, "build ID %s, the core has %s", id_text(arena, of_file), id_text(arena, of_core));
}

static bool same_headers(const struct module *module, const struct image *image)
{
	return module->header.entry == image->header.entry && module->segments.count == image->segments.count &&
	       memcmp(module->segments.at, image->segments.at, image->segments.count * sizeof(struct segment)) == 0;
}

/* The page also holds dynamic symbols, and Go's own build ID. Its ELF header is left out, since strip changes it. */
static bool same_first_page(struct process *process, const struct module *module, const struct image *image)
{
	const struct segment *first = elf_find_segment(image->segments, PT_LOAD);
	uint8_t held[MEMORY_PAGE_SIZE - ELF_HEADER_MAX_SIZE];

	if (!first || first->flags & PF_W || image_dynamic(image, DT_FLAGS) & DF_TEXTREL)
		return true;
	struct bytes loaded = bytes_slice(image->file, 0, first->offset + first->file_size);
	struct bytes stored = bytes_slice(loaded, ELF_HEADER_MAX_SIZE, sizeof held);
	size_t size = memory_read_dumped(process, module->start + ELF_HEADER_MAX_SIZE, held, stored.size);
	return bytes_equal((struct bytes){held, size}, bytes_slice(stored, 0, size));
}

/* Whether each mapping of code or data maps a part of some segment, at that segment's own offset. */
static bool fits_mappings(const struct process *process, const struct module *module, const struct image *image,
			  uint64_t bias)
{
	const struct mapping *last = vec_last(&process->memory.mappings), *mapping = mapping_at(process, module->start);

	for (; mapping && mapping <= last && mapping->module == module; mapping++) {
		uint64_t offset = mapping->file_offset - module->file_offset;
		bool fits = !(mapping->flags & (PF_X | PF_W));
		vec_each (segment, &image->segments)
			fits |= segment->type == PT_LOAD &&
				bias + segment->address - segment->offset == mapping->start - offset &&
				offset <= segment->offset + segment->file_size;
		if (!fits)
			return false;
	}
	return true;
}

/* Without headers the core still knows a few addresses. They can rule a file out, but never prove it. */
static bool fits_addresses(const struct process *process, const struct module *module, const struct image *image)
{
	const struct segment *dynamic = elf_find_segment(image->segments, PT_DYNAMIC);
	uint64_t bias = module->bias, entry = process_auxv(process, AT_ENTRY);

	if (!module->bias_known && !module_map_bias(image->segments, module->start, &bias))
		return false;
	if (module->dynamic)
		return dynamic && ((bias + dynamic->address) & word_mask(process->encoding)) == module->dynamic;
	bool was_started =
		module_at(process, entry) == module || (!process->lists_files && module == process->executable);
	if (entry && was_started && bias + image->header.entry != entry)
		return false;
	return !process->lists_files || fits_mappings(process, module, image, bias);
}

static struct identity mismatch(const char *difference)
{
	return (struct identity){MODULE_MISMATCH, difference};
}

bool identity_has_id(const struct module *module, const struct image *image)
{
	uint8_t id[ELF_SHORT_ID_SIZE];

	if (module->id_may_be_short)
		return image_short_id(image, id) && bytes_equal(module->build_id, (struct bytes){id, sizeof id});
	return image->build_id.size && bytes_equal(module->build_id, image->build_id);
}

struct identity identity_check(struct process *process, const struct module *module, const struct image *image)
{
	const struct elf_header *header = &image->header;
	const struct identity found = {MODULE_FOUND, NULL};

	if (header->machine != process->header.machine || header->encoding.word != process->encoding.word ||
	    header->encoding.big_endian != process->encoding.big_endian)
		return mismatch(arena_printf(process->arena, "it is for another architecture; %s",
					     identity_both_ids(process->arena, image->build_id, module->build_id)));
	if (header->type != ET_EXEC && header->type != ET_DYN)
		return mismatch("it is no program or library");
	if (module->build_id.size)
		return identity_has_id(module, image)
			       ? found
			       : mismatch(identity_both_ids(process->arena, image->build_id, module->build_id));
	if (module->segments.count)
		return same_headers(module, image) && same_first_page(process, module, image)
			       ? found
			       : mismatch("the core has no build ID for it, and the headers differ");
	return fits_addresses(process, module, image) ? (struct identity){MODULE_UNVERIFIED, NULL}
						      : mismatch("its layout is not the one that was mapped");
}
