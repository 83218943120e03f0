#include "process/link_map.h"

#include "base/limits.h"
#include "elf/image.h"
#include "process/module_map.h"

#include <limits.h>

enum {
	MAX_MODULE_MAPPINGS = 16
};

/* The fields that every struct link_map begins with. */
struct entry {
	uint64_t bias, name, dynamic, next;
};

static struct segments segments_of(struct process *process, struct module *module)
{
	const struct image *image = module->segments.count ? NULL : module_image(process, module);

	return image ? image->segments : module->segments;
}

static void claim(struct process *process, struct module *module, uint64_t start, uint64_t end)
{
	const struct mapping *last = vec_last(&process->memory.mappings);

	for (struct mapping *mapping = mapping_from(process, start);
	     mapping && mapping <= last && mapping->start < end && (!mapping->module || mapping->module == module);
	     mapping++) {
		mapping->module = module;
		module->end = max_u64(module->end, mapping->end);
	}
}

/* Without program headers, all that is known is that the module reaches as far as `inside`. */
static void claim_mappings(struct process *process, struct module *module, uint64_t inside)
{
	struct segments segments = segments_of(process, module);
	const struct segment *first = elf_find_segment(segments, PT_LOAD);

	if (!first) {
		claim(process, module, module->start, inside + 1);
		return;
	}
	module->start = module->end = module->bias + first->address - first->offset;
	vec_each (segment, &segments)
		if (segment->type == PT_LOAD)
			claim(process, module, module->bias + segment->address,
			      module->bias + segment->address + segment->file_size);
}

static const char *executable_path(struct process *process)
{
	const char *path = memory_string(process, process_auxv(process, AT_EXECFN), PATH_MAX);

	if (process->recorded_executable)
		return process->recorded_executable;
	if (path && *path)
		return path;
	if (process->locator && process->locator->given_executable)
		return process->locator->given_executable;
	return process->name ? process->name : "?";
}

static void add_executable(struct process *process)
{
	uint64_t headers = process_auxv(process, AT_PHDR);
	const struct mapping *first = headers ? mapping_at(process, headers) : NULL;

	if (!first || first->module)
		return;
	process->executable = module_map_add(process, executable_path(process), first->start);
	claim_mappings(process, process->executable, process_auxv(process, AT_ENTRY));
}

static bool begins_image(struct process *process, uint64_t address)
{
	uint8_t magic[SELFMAG];

	return elf_has_magic((struct bytes){magic, memory_read_dumped(process, address, magic, sizeof magic)});
}

/* Most libraries are linked at 0, and so start at their bias. Of any other, the start is the nearest ELF header below
 * the dynamic section, or else the nearest code, since qemu-user leaves out code that begins with a header. */
static uint64_t start_of(struct process *process, struct entry entry)
{
	const struct mapping *at_bias = mapping_at(process, entry.bias), *inside = mapping_at(process, entry.dynamic);
	const struct mapping *code = NULL;

	if (begins_image(process, entry.bias) && !at_bias->module)
		return entry.bias;
	size_t count = (size_t)(inside - process->memory.mappings.at) + 1;
	for (size_t i = 0; i < count && i < MAX_MODULE_MAPPINGS && !(inside - i)->module; i++) {
		const struct mapping *mapping = inside - i;
		if (mapping == at_bias)
			return entry.bias;
		if (begins_image(process, mapping->start))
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

static void add_library(struct process *process, struct entry entry)
{
	const struct mapping *inside = mapping_at(process, entry.dynamic);
	const char *path = inside && !inside->module ? memory_string(process, entry.name, PATH_MAX) : NULL;

	if (!path || !*path)
		return;
	struct module *module = module_map_add(process, path, start_of(process, entry));
	/* Headers that put the image elsewhere are a neighbour's. */
	if (module->bias_known && module->bias != entry.bias) {
		module->segments = (struct segments){0};
		module->build_id = module->package_note = (struct bytes){0};
	}
	module->bias = entry.bias;
	module->bias_known = true;
	module->dynamic = entry.dynamic;
	claim_mappings(process, module, entry.dynamic);
}

static struct entry read_entry(struct process *process, uint64_t address)
{
	uint8_t buffer[sizeof(struct entry)];
	size_t size = memory_read_some(process, address, buffer, (size_t)4 * process->encoding.word);
	struct reader reader = reader_of((struct bytes){buffer, size}, process->encoding);
	struct entry entry;

	entry.bias = reader_word(&reader);
	entry.name = reader_word(&reader);
	entry.dynamic = reader_word(&reader);
	entry.next = reader_word(&reader);
	return entry;
}

void link_map_add_modules(struct process *process)
{
	struct map visited = {0};
	uint64_t address;

	add_executable(process);
	if (!process->executable)
		return;
	uint64_t debug =
		module_map_debug_address(process, process->executable, segments_of(process, process->executable));
	if (!debug || !memory_word(process, debug + process->encoding.word, &address))
		return;
	while (address && !map_get(&visited, address) && visited.count < LIMIT_MODULES) {
		struct entry entry = read_entry(process, address);
		map_put(process->arena, &visited, address, process);
		add_library(process, entry);
		address = entry.next;
	}
}
