#include "process/link_map.h"

#include "base/limits.h"
#include "elf/image.h"
#include "process/loose_images.h"
#include "process/module_map.h"

#include <limits.h>

enum {
	MAX_MODULE_MAPPINGS = 16,
	MAX_NAMESPACES = 256,
	/* Words of struct r_debug. The second is there from version 2. */
	DEBUG_MAP = 1,
	DEBUG_NEXT = 5,
};

/* The fields that every struct link_map begins with. */
struct entry {
	uint64_t bias, name, dynamic, next;
};

/* Mappings that the core does not list. */
struct unlisted {
	struct mapping *at;
	size_t count, room;
};

static struct segments segments_of(struct process *process, struct module *module)
{
	const struct image *image = module->segments.count ? NULL : module_image(process, module);

	return image ? image->segments : module->segments;
}

/* An old gcore has no segment for what a file holds. */
static void note_unlisted(struct process *process, struct module *module, const struct segment *segment,
			  struct unlisted *unlisted)
{
	uint64_t start = module->bias + segment->address, end = start + segment->file_size;
	const struct mapping *next = mapping_from(process, start);

	if (segment->type != PT_LOAD || segment->flags & PF_W || start >= end || (next && next->start < end))
		return;
	uint64_t into = start % MEMORY_PAGE_SIZE;
	if (mapping_at(process, start - into) || into > segment->offset)
		into = 0;
	vec_push(process->arena, unlisted,
		 (struct mapping){.start = start - into,
				  .end = end,
				  .flags = segment->flags,
				  .flags_known = true,
				  .path = module->path,
				  .file_offset = segment->offset - into,
				  .module = module});
	module->end = max_u64(module->end, end);
}

static void add_unlisted(struct process *process, struct unlisted *unlisted)
{
	vec_each (mapping, unlisted)
		vec_push(process->arena, &process->memory.mappings, *mapping);
	if (unlisted->count)
		mappings_sort(&process->memory);
	unlisted->count = 0;
}

/* Without program headers, all that is known is that the module reaches as far as `inside`. */
static void claim_mappings(struct process *process, struct module *module, uint64_t inside, struct unlisted *unlisted)
{
	struct segments segments = segments_of(process, module);
	const struct segment *first = elf_find_segment(segments, PT_LOAD);

	if (!first) {
		module_map_claim_range(process, module, module->start, inside + 1);
		return;
	}
	module->start = module->end = module->bias + first->address - first->offset;
	module_map_claim(process, module, segments);
	vec_each (segment, &segments)
		note_unlisted(process, module, segment, unlisted);
}

/* `started` is whether the auxiliary vector speaks of this program. */
static const char *executable_path(struct process *process, bool started)
{
	const char *path = started ? memory_string(process, process_auxv(process, AT_EXECFN), PATH_MAX) : NULL;

	if (process->recorded_executable)
		return process->recorded_executable;
	if (path && *path)
		return path;
	if (process->locator && process->locator->given_executable)
		return process->locator->given_executable;
	return process->name && *process->name ? process->name : "?";
}

/* The start of the first image in memory that is a program by its own headers, or 0. */
static uint64_t find_program(struct process *process)
{
	struct module image;

	vec_each (mapping, &process->memory.mappings)
		if (loose_images_start(process, mapping, &image) &&
		    (image.header.type == ET_EXEC || module_map_debug_address(process, &image, image.segments)))
			return image.start;
	return 0;
}

/* Valgrind writes no auxiliary vector, and after `ld.so ./program` it may speak of the dynamic linker. */
static void add_executable(struct process *process, struct unlisted *unlisted)
{
	uint64_t headers = process_auxv(process, AT_PHDR);
	const struct mapping *first = headers ? mapping_at(process, headers) : NULL;
	uint64_t started = first ? first->start : headers - headers % MEMORY_PAGE_SIZE;
	uint64_t found = first && process_auxv(process, AT_BASE) ? 0 : find_program(process), start = found ?: started;

	if (!start || module_at(process, start))
		return;
	process->executable = module_map_add(process, executable_path(process, start == started), start);
	claim_mappings(process, process->executable, process_auxv(process, AT_ENTRY), unlisted);
}

/* Where pages are large, a small library's later segments begin with the file's first page too. */
static bool begins_image(struct process *process, uint64_t address, uint64_t bias)
{
	struct module image = {.start = address};

	return module_map_read_headers(process, &image) && image.bias == bias;
}

/* Most libraries are linked at 0, and so start at their bias. Of any other, the start is the nearest ELF header below
 * the dynamic section, or else the nearest code, since qemu-user leaves out code that begins with a header. */
static uint64_t start_of(struct process *process, struct entry entry)
{
	const struct mapping *at_bias = mapping_at(process, entry.bias), *inside = mapping_at(process, entry.dynamic);
	const struct mapping *code = NULL;

	if (begins_image(process, entry.bias, entry.bias) && !at_bias->module)
		return entry.bias;
	size_t count = (size_t)(inside - process->memory.mappings.at) + 1;
	for (size_t i = 0; i < count && i < MAX_MODULE_MAPPINGS && !(inside - i)->module; i++) {
		const struct mapping *mapping = inside - i;
		if (mapping == at_bias)
			return entry.bias;
		if (begins_image(process, mapping->start, entry.bias))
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

static void add_library(struct process *process, struct entry entry, struct unlisted *unlisted)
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
	claim_mappings(process, module, entry.dynamic, unlisted);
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

/* Adds the libraries of one namespace, and returns the next one's r_debug, or 0. */
static uint64_t add_namespace(struct process *process, uint64_t debug, struct map *visited, struct unlisted *unlisted)
{
	uint64_t word = process->encoding.word, address = 0, version, next;

	memory_word(process, debug + DEBUG_MAP * word, &address);
	while (address && !map_get(visited, address) && visited->count < LIMIT_MODULES) {
		struct entry entry = read_entry(process, address);
		map_put(process->arena, visited, address, process);
		add_library(process, entry, unlisted);
		address = entry.next;
	}
	return memory_uint(process, debug, 4, &version) && version >= 2 &&
			       memory_word(process, debug + DEBUG_NEXT * word, &next)
		       ? next
		       : 0;
}

void link_map_add_modules(struct process *process)
{
	struct map visited = {0};
	struct unlisted unlisted = {0};

	add_executable(process, &unlisted);
	if (!process->executable)
		return;
	add_unlisted(process, &unlisted); /* the dynamic linker's name is there */
	uint64_t debug =
		module_map_debug_address(process, process->executable, segments_of(process, process->executable));
	for (unsigned i = 0; debug && i < MAX_NAMESPACES; i++)
		debug = add_namespace(process, debug, &visited, &unlisted);
	add_unlisted(process, &unlisted);
}
