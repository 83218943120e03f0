#include "core/link_map.h"

#include "base/limits.h"
#include "core/image.h"
#include "core/module_map.h"

#include <limits.h>

enum {
	MAX_DYNAMIC_SIZE = 4096
};

/* The start of the first mapping at or above the address. */
static uint64_t mapped_from(const struct core *core, uint64_t address)
{
	const struct mapping *mapping = memory_mapping_from(core, address);

	return mapping ? max_u64(mapping->start, address) : address;
}

static struct segments segments_of(struct core *core, struct module *module)
{
	const struct image *image = module->segments.count ? NULL : module_image(core, module);

	return image ? image->segments : module->segments;
}

static void claim(struct core *core, struct module *module, uint64_t start, uint64_t end)
{
	const struct mapping *last = vec_last(&core->memory.mappings);

	for (struct mapping *mapping = memory_mapping_from(core, start);
	     mapping && mapping <= last && mapping->start < end && (!mapping->module || mapping->module == module);
	     mapping++) {
		mapping->module = module;
		module->end = max_u64(module->end, mapping->end);
	}
}

/* Without program headers, all that is known is that the module reaches as far as `inside`. */
static void claim_mappings(struct core *core, struct module *module, uint64_t inside)
{
	struct segments segments = segments_of(core, module);

	if (!segments.count)
		claim(core, module, module->start, inside + 1);
	vec_each (segment, &segments)
		if (segment->type == PT_LOAD)
			claim(core, module, module->bias + segment->address,
			      module->bias + segment->address + segment->file_size);
}

static void add_executable(struct core *core)
{
	const struct mapping *first = memory_mapping(core, notes_auxv(core, AT_PHDR));
	const char *path = memory_string(core, notes_auxv(core, AT_EXECFN), PATH_MAX);

	if (!first || first->module)
		return;
	if (!path || !*path)
		path = core->files.executable ? core->files.executable : core->notes.name;
	core->executable = module_map_add(core, path ? path : "?", first->start);
	claim_mappings(core, core->executable, notes_auxv(core, AT_ENTRY));
}

/* The address of the first struct link_map, through DT_DEBUG and r_debug.r_map, or 0. */
static uint64_t first_entry(struct core *core, struct module *executable)
{
	const struct segment *segment = elf_find_segment(segments_of(core, executable), PT_DYNAMIC);
	uint64_t entry;

	if (!segment)
		return 0;
	struct bytes dynamic =
		memory_load(core, executable->bias + segment->address, min_u64(segment->memory_size, MAX_DYNAMIC_SIZE));
	uint64_t debug = elf_dynamic_value(reader_of(dynamic, core->encoding), DT_DEBUG);
	return debug && memory_word(core, debug + core->encoding.word, &entry) ? entry : 0;
}

void link_map_add_modules(struct core *core)
{
	struct map visited = {0};

	add_executable(core);
	uint64_t entry = core->executable ? first_entry(core, core->executable) : 0;
	while (entry && !map_get(&visited, entry) && visited.count < LIMIT_MODULES) {
		uint8_t buffer[4 * sizeof(uint64_t)];
		struct bytes fields = {buffer, memory_read_some(core, entry, buffer, (size_t)4 * core->encoding.word)};
		struct reader reader = reader_of(fields, core->encoding);
		uint64_t bias = reader_word(&reader), name = reader_word(&reader), dynamic = reader_word(&reader);
		map_put(core->arena, &visited, entry, core);
		entry = reader_word(&reader);

		const struct mapping *inside = memory_mapping(core, dynamic);
		const char *path = inside && !inside->module ? memory_string(core, name, PATH_MAX) : NULL;
		if (!path || !*path)
			continue;
		struct module *module = module_map_add(core, path, mapped_from(core, bias));
		module->bias = bias;
		module->bias_known = true;
		claim_mappings(core, module, dynamic);
	}
}
