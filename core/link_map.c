#include "core/link_map.h"

#include "base/limits.h"
#include "core/image.h"
#include "core/module_map.h"

#include <limits.h>

enum {
	MAX_MODULE_MAPPINGS = 16
};

/* The fields that every struct link_map begins with. */
struct entry {
	uint64_t bias, name, dynamic, next;
};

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
	const struct segment *first = elf_find_segment(segments, PT_LOAD);

	if (!first) {
		claim(core, module, module->start, inside + 1);
		return;
	}
	module->start = module->end = module->bias + first->address - first->offset;
	vec_each (segment, &segments)
		if (segment->type == PT_LOAD)
			claim(core, module, module->bias + segment->address,
			      module->bias + segment->address + segment->file_size);
}

static const char *executable_path(struct core *core)
{
	const char *path = memory_string(core, notes_auxv(core, AT_EXECFN), PATH_MAX);

	if (core->source->executable)
		return core->source->executable;
	if (path && *path)
		return path;
	if (core->files.executable)
		return core->files.executable;
	return core->notes.name ? core->notes.name : "?";
}

static void add_executable(struct core *core)
{
	uint64_t headers = notes_auxv(core, AT_PHDR);
	const struct mapping *first = headers ? memory_mapping(core, headers) : NULL;

	if (!first || first->module)
		return;
	core->executable = module_map_add(core, executable_path(core), first->start);
	claim_mappings(core, core->executable, notes_auxv(core, AT_ENTRY));
}

static bool begins_image(struct core *core, uint64_t address)
{
	uint8_t magic[SELFMAG];

	return elf_has_magic((struct bytes){magic, memory_read_dumped(core, address, magic, sizeof magic)});
}

/* Most libraries are linked at 0, and so start at their bias. Of any other, the start is the nearest ELF header below
 * the dynamic section, or else the nearest code, since qemu-user leaves out code that begins with a header. */
static uint64_t start_of(struct core *core, struct entry entry)
{
	const struct mapping *at_bias = memory_mapping(core, entry.bias), *inside = memory_mapping(core, entry.dynamic);
	const struct mapping *code = NULL;

	if (begins_image(core, entry.bias) && !at_bias->module)
		return entry.bias;
	size_t count = (size_t)(inside - core->memory.mappings.at) + 1;
	for (size_t i = 0; i < count && i < MAX_MODULE_MAPPINGS && !(inside - i)->module; i++) {
		const struct mapping *mapping = inside - i;
		if (mapping == at_bias)
			return entry.bias;
		if (begins_image(core, mapping->start))
			return mapping->start;
		if (mapping->flags & PF_X && code)
			break;
		if (mapping->flags & PF_X)
			code = mapping;
		if (code && !code->dumped && !at_bias)
			break;
	}
	return (code ? code : inside)->start;
}

static void add_library(struct core *core, struct entry entry)
{
	const struct mapping *inside = memory_mapping(core, entry.dynamic);
	const char *path = inside && !inside->module ? memory_string(core, entry.name, PATH_MAX) : NULL;

	if (!path || !*path)
		return;
	struct module *module = module_map_add(core, path, start_of(core, entry));
	/* Headers that put the image elsewhere are a neighbour's. */
	if (module->bias_known && module->bias != entry.bias) {
		module->segments = (struct segments){0};
		module->build_id = module->package_note = (struct bytes){0};
	}
	module->bias = entry.bias;
	module->bias_known = true;
	module->dynamic = entry.dynamic;
	claim_mappings(core, module, entry.dynamic);
}

static struct entry read_entry(struct core *core, uint64_t address)
{
	uint8_t buffer[sizeof(struct entry)];
	size_t size = memory_read_some(core, address, buffer, (size_t)4 * core->encoding.word);
	struct reader reader = reader_of((struct bytes){buffer, size}, core->encoding);
	struct entry entry;

	entry.bias = reader_word(&reader);
	entry.name = reader_word(&reader);
	entry.dynamic = reader_word(&reader);
	entry.next = reader_word(&reader);
	return entry;
}

void link_map_add_modules(struct core *core)
{
	struct map visited = {0};
	uint64_t address;

	add_executable(core);
	if (!core->executable)
		return;
	uint64_t debug = module_map_debug_address(core, core->executable, segments_of(core, core->executable));
	if (!debug || !memory_word(core, debug + core->encoding.word, &address))
		return;
	while (address && !map_get(&visited, address) && visited.count < LIMIT_MODULES) {
		struct entry entry = read_entry(core, address);
		map_put(core->arena, &visited, address, core);
		add_library(core, entry);
		address = entry.next;
	}
}
