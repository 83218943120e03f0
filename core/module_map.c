#include "core/module_map.h"

#include "base/limits.h"
#include "core/link_map.h"

enum {
	MAX_IMAGE_SEGMENTS = 64,
	MAX_NOTE_SEGMENT_SIZE = 1024,
};

bool module_map_bias(struct segments segments, uint64_t start, uint64_t *bias)
{
	const struct segment *first = elf_find_segment(segments, PT_LOAD);

	if (first)
		*bias = start - (first->address - first->offset);
	return first;
}

static void read_build_id(struct core *core, struct module *module)
{
	uint8_t buffer[MAX_NOTE_SEGMENT_SIZE];

	vec_each (segment, &module->segments) {
		if (segment->type != PT_NOTE)
			continue;
		struct bytes notes = {buffer, memory_read_dumped(core, module->bias + segment->address, buffer,
								 (size_t)min_u64(segment->file_size, sizeof buffer))};
		struct bytes id =
			elf_find_note(reader_of(notes, core->encoding), segment->alignment, "GNU", NT_GNU_BUILD_ID);
		if (id.size) {
			module->build_id = (struct bytes){arena_copy(core->arena, id.data, id.size), id.size};
			return;
		}
	}
}

static void read_headers(struct core *core, struct module *module)
{
	uint8_t buffer[MAX_IMAGE_SEGMENTS * sizeof(Elf64_Phdr)];
	struct elf_header *header = &module->header;
	struct bytes bytes = {buffer, memory_read_dumped(core, module->start, buffer, ELF_HEADER_MAX_SIZE)};

	if (!elf_parse_header(bytes, header) || header->segment_count > MAX_IMAGE_SEGMENTS)
		return;
	bytes.size = header->segment_count * elf_segment_size(header->encoding);
	if (memory_read_dumped(core, module->start + header->segments_at, buffer, bytes.size) != bytes.size)
		return;
	struct segments segments = elf_parse_segments(core->arena, bytes, header->encoding);
	if (!module_map_bias(segments, module->start, &module->bias))
		return;
	module->bias_known = true;
	module->segments = segments;
	read_build_id(core, module);
}

struct module *module_map_add(struct core *core, const char *path, uint64_t start)
{
	static const char deleted[] = " (deleted)";
	struct module *module = arena_new(core->arena, struct module);

	if (path) {
		size_t length = strlen(path), suffix = sizeof deleted - 1;
		bool gone = length > suffix && strcmp(path + length - suffix, deleted) == 0;
		module->path = gone ? arena_string(core->arena, path, length - suffix) : path;
		module->name = files_base_name(module->path);
	}
	module->start = module->end = start;
	read_headers(core, module);
	vec_push(core->arena, &core->modules, module);
	return module;
}

/* Whether a later mapping of the module's file is part of the same load. Offset 0 need not begin a new one: lld lets
 * segments share the first page of the file. */
static bool continues(const struct module *module, const struct mapping *latest, const struct mapping *mapping)
{
	uint64_t start, end;

	if (!elf_load_span(module->segments, &start, &end))
		return mapping->file_offset > 0 || (latest->file_offset == 0 && !(latest->flags & PF_W));
	if (mapping->start - module->bias >= end)
		return false;
	if (mapping->file_offset > 0)
		return true;
	vec_each (segment, &module->segments)
		if (segment->type == PT_LOAD && module->bias + segment->address - segment->offset == mapping->start)
			return true;
	return false;
}

/* Whether the mapping shows that its file was loaded to be run, and not merely read. */
static bool shows_code(struct core *core, const struct mapping *mapping)
{
	const struct module *module = mapping->module;

	if (mapping->flags_known && !(mapping->flags & PF_X))
		return false;
	if (module->segments.count)
		return true;
	/* Dumped first bytes that are no ELF header rule a file out; gcore dumps every ELF header. */
	uint8_t magic[SELFMAG];
	struct bytes first = {magic, memory_read_dumped(core, module->start, magic, sizeof magic)};
	return first.size ? elf_has_magic(first) : mapping->flags_known || mapping->start > module->start;
}

static void add_mapped_files(struct core *core)
{
	struct map latest_by_path = {0}, with_code = {0};

	vec_each (mapping, &core->memory.mappings) {
		if (!mapping->path)
			continue;
		uint64_t key = map_key(mapping->path, strlen(mapping->path));
		const struct mapping *latest = map_get(&latest_by_path, key);
		if (latest && strcmp(latest->path, mapping->path) == 0 && continues(latest->module, latest, mapping))
			mapping->module = latest->module;
		else if (mapping->file_offset == 0)
			mapping->module = module_map_add(core, mapping->path, mapping->start);
		else
			continue;
		mapping->module->end = mapping->end;
		map_put(core->arena, &latest_by_path, key, mapping);
		if (with_code.count < LIMIT_MODULES && shows_code(core, mapping))
			map_put(core->arena, &with_code, mapping->module->start, mapping->module);
	}
	if (with_code.count == LIMIT_MODULES)
		warnings_add(core->warnings, "the modules past the limit of %d are left out", LIMIT_MODULES);

	size_t kept = 0;
	vec_each (module, &core->modules)
		if (map_get(&with_code, (*module)->start))
			core->modules.at[kept++] = *module;
	core->modules.count = kept;
	vec_each (mapping, &core->memory.mappings)
		if (mapping->module && !map_get(&with_code, mapping->module->start))
			mapping->module = NULL;
}

static void add_vdso(struct core *core)
{
	uint64_t start = notes_auxv(core, AT_SYSINFO_EHDR);
	struct mapping *mapping = start ? memory_mapping(core, start) : NULL;

	if (!mapping || mapping->module)
		return;
	mapping->module = module_map_add(core, NULL, start);
	mapping->module->name = "[vdso]";
	mapping->module->end = mapping->end;
}

static int compare_modules(const void *left, const void *right)
{
	return compare_u64((*(struct module *const *)left)->start, (*(struct module *const *)right)->start);
}

void module_map_build(struct core *core)
{
	add_mapped_files(core);
	add_vdso(core);
	core->executable = module_at(core, notes_auxv(core, AT_PHDR));
	if (!core->executable)
		core->executable = module_at(core, notes_auxv(core, AT_ENTRY));
	if (!core->notes.files.count)
		link_map_add_modules(core);
	vec_sort(&core->modules, compare_modules);
}
