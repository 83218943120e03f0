#include "process/module_map.h"

#include "base/limits.h"
#include "base/text.h"
#include "process/machine.h"

#define DELETED " (deleted)"

enum {
	MAX_IMAGE_SEGMENTS = 64,
	MAX_NOTE_SEGMENT_SIZE = 4096,
	MAX_DYNAMIC_SIZE = 4096,
	MAX_MAPPINGS_AFTER_CODE = 5, /* up to the writable one: gaps, constants, relocated data */
	MAX_SEGMENT_GAP = 2 << 20,   /* the largest page size that linkers align to */
};

bool module_map_bias(struct segments segments, uint64_t start, uint64_t *bias)
{
	const struct segment *first = elf_find_segment(segments, PT_LOAD);

	if (first)
		*bias = start - (first->address - first->offset);
	return first;
}

static void keep_note(struct process *process, struct bytes *kept, struct bytes found)
{
	if (found.size && !kept->size)
		*kept = (struct bytes){arena_copy(process->arena, found.data, found.size), found.size};
}

static void read_notes(struct process *process, struct module *module)
{
	uint8_t buffer[MAX_NOTE_SEGMENT_SIZE];

	vec_each (segment, &module->segments) {
		if (segment->type != PT_NOTE)
			continue;
		size_t size = memory_read_dumped(process, module->bias + segment->address, buffer,
						 (size_t)min_u64(segment->file_size, sizeof buffer));
		struct reader notes = reader_of((struct bytes){buffer, size}, process->encoding);
		keep_note(process, &module->build_id, elf_find_note(notes, segment->alignment, "GNU", NT_GNU_BUILD_ID));
		keep_note(process, &module->package_note,
			  elf_find_note(notes, segment->alignment, ELF_NOTE_FDO, NT_FDO_PACKAGING_METADATA));
	}
}

bool module_map_read_headers(struct process *process, struct module *module)
{
	uint8_t buffer[MAX_IMAGE_SEGMENTS * sizeof(Elf64_Phdr)];
	struct elf_header *header = &module->header;
	struct bytes bytes = {buffer, memory_read_dumped(process, module->start, buffer, ELF_HEADER_MAX_SIZE)};

	if (!elf_parse_header(bytes, header) || header->segment_count > MAX_IMAGE_SEGMENTS)
		return false;
	bytes.size = header->segment_count * elf_segment_size(header->encoding);
	if (memory_read_dumped(process, module->start + header->segments_at, buffer, bytes.size) != bytes.size)
		return false;
	struct segments segments = elf_parse_segments(process->arena, bytes, header->encoding);
	if (!module_map_bias(segments, module->start, &module->bias))
		return false;
	module->bias_known = true;
	module->segments = segments;
	return true;
}

static bool is_deleted(const char *path)
{
	size_t length = strlen(path);

	return length > strlen(DELETED) && strcmp(path + length - strlen(DELETED), DELETED) == 0;
}

struct module *module_map_add(struct process *process, const char *path, uint64_t start)
{
	struct module *module = arena_new(process->arena, struct module);

	if (path) {
		module->deleted = is_deleted(path);
		module->path =
			module->deleted ? arena_string(process->arena, path, strlen(path) - strlen(DELETED)) : path;
		module->name = text_base_name(module->path);
	}
	module->start = module->end = start;
	if (module_map_read_headers(process, module))
		read_notes(process, module);
	vec_push(process->arena, &process->modules, module);
	return module;
}

void module_map_claim_range(struct process *process, struct module *module, uint64_t start, uint64_t end)
{
	for (struct mapping *mapping = mapping_from(process, start);
	     mapping && mapping <= vec_last(&process->memory.mappings) && mapping->start < end &&
	     (!mapping->module || mapping->module == module);
	     mapping++) {
		mapping->module = module;
		module->end = max_u64(module->end, mapping->end);
	}
}

void module_map_claim(struct process *process, struct module *module, struct segments segments)
{
	vec_each (segment, &segments)
		if (segment->type == PT_LOAD)
			module_map_claim_range(process, module, module->bias + segment->address,
					       module->bias + segment->address + segment->file_size);
}

uint64_t module_map_debug_address(struct process *process, const struct module *module, struct segments segments)
{
	const struct segment *segment = elf_find_segment(segments, PT_DYNAMIC);
	uint8_t buffer[MAX_DYNAMIC_SIZE];

	if (!segment)
		return 0;
	uint64_t address = module->bias + segment->address;
	struct bytes dynamic = {buffer, (size_t)min_u64(segment->memory_size, sizeof buffer)};
	/* Such a section is never written, so the file's will do. */
	if (process->machine && process->machine->debug_address) {
		dynamic.size = memory_read_some(process, address, buffer, dynamic.size);
		return process->machine->debug_address(process, dynamic, address);
	}
	dynamic.size = memory_read_dumped(process, address, buffer, dynamic.size);
	return elf_dynamic_value(reader_of(dynamic, process->encoding), DT_DEBUG);
}

/* The kernel writes zeros for a page that lies past the end of its file. */
static bool begins_with_zeros(struct process *process, const struct module *module)
{
	uint8_t first[ELF_HEADER_MAX_SIZE], zeros[sizeof first] = {0};

	return !module->deleted && memory_read_dumped(process, module->start, first, sizeof first) == sizeof first &&
	       memcmp(first, zeros, sizeof first) == 0;
}

/* Whether the core has the module's first bytes, and they are no ELF header. */
static bool is_other_format(struct process *process, const struct module *module)
{
	uint8_t magic[SELFMAG];
	struct bytes first = {magic, memory_read_dumped(process, module->start, magic, sizeof magic)};

	return first.size && !elf_has_magic(first);
}

/* Whether the mapping can be the next segment of an image in an archive, of which the core seldom has the headers. */
static bool continues_inner(const struct mapping *latest, const struct mapping *mapping)
{
	const struct module *module = latest->module;

	return mapping->start - latest->end <= MAX_SEGMENT_GAP && mapping->file_offset >= module->file_offset &&
	       mapping->file_offset - module->file_offset <= mapping->start - module->start &&
	       (!(latest->flags & PF_W) || mapping->flags & PF_W);
}

/* Whether a later mapping of the module's file is part of the same load. Offset 0 need not begin a new one: segments
 * can share the first page of the file. Without headers, they are taken to do so if they follow on one another. */
static bool continues(struct process *process, const struct mapping *latest, const struct mapping *mapping)
{
	const struct module *module = latest->module;
	uint64_t start, end;

	if (module->file_offset)
		return continues_inner(latest, mapping);
	if (!module->segments.count && mapping->start - latest->end > MAX_SEGMENT_GAP && !(mapping->flags & PF_W) &&
	    mapping->flags_known && !(latest->flags & PF_X))
		return false;
	if (!elf_load_span(module->segments, &start, &end))
		return mapping->file_offset > 0 ||
		       (latest->file_offset == 0 && !(latest->flags & PF_W) && !is_other_format(process, module) &&
			(mapping->flags & PF_W ||
			 (mapping[-1].module == module && mapping->start - latest->end <= MAX_SEGMENT_GAP)));
	if (mapping->start - module->bias >= end)
		return false;
	if (mapping->file_offset > 0)
		return true;
	vec_each (segment, &module->segments)
		if (segment->type == PT_LOAD && module->bias + segment->address - segment->offset == mapping->start)
			return true;
	return false;
}

/* Whether the mapping shows that its file was loaded to be run, and not merely read. Where gcore leaves the flags out,
 * a second mapping shows it. */
static bool shows_code(struct process *process, const struct mapping *mapping)
{
	struct module *module = mapping->module;
	bool is_second = mapping->start > module->start &&
			 (!mapping->flags_known || !mapping_at(process, module->start)->flags_known);

	if (module->segments.count)
		return mapping->flags & PF_X || is_second;
	/* A part of a file that is mapped to be run, as V8 maps its builtins anew, is no image: it has no data. */
	if (module->file_offset || begins_with_zeros(process, module)) {
		bool follows_code = false;
		for (size_t back = 1;
		     back <= MAX_MAPPINGS_AFTER_CODE && back <= (size_t)(mapping - process->memory.mappings.at); back++)
			follows_code |=
				(mapping - back)->module == module && ((mapping - back)->flags & (PF_X | PF_W)) == PF_X;
		module->emptied = !module->file_offset;
		return follows_code && mapping->flags & PF_W;
	}
	return (mapping->flags & PF_X || is_second) && !is_other_format(process, module);
}

/* Some programs move their code to huge pages, which leaves it at its address but in no file, or in another. */
static bool is_moved_code(struct process *process, struct module *module, const struct mapping *mapping)
{
	return mapping->flags & PF_X && module && module->segments.count &&
	       (!mapping->path || strcmp(mapping->path, mapping_at(process, module->start)->path) != 0) &&
	       module_may_have_code(process, module, mapping->start);
}

/* The module that a file's mapping continues or begins, or NULL. */
static struct module *module_for(struct process *process, struct map *latest_by_path, struct mapping *mapping)
{
	uint64_t key = map_key(mapping->path, strlen(mapping->path));
	const struct mapping *latest = map_get(latest_by_path, key);
	bool continued = latest && strcmp(latest->path, mapping->path) == 0 && continues(process, latest, mapping);

	if (!continued && mapping->file_offset > 0 &&
	    (mapping->flags & PF_W || !mapping->flags || is_deleted(mapping->path)))
		return NULL;
	/* The dynamic linker leaves the gaps between segments mapped, without access. */
	if (!continued || mapping->flags || !mapping->flags_known)
		map_put(process->arena, latest_by_path, key, mapping);
	if (continued)
		return latest->module;
	struct module *module = module_map_add(process, mapping->path, mapping->start);
	module->file_offset = mapping->file_offset;
	return module;
}

static void drop_data_files(struct process *process, const struct map *with_code)
{
	size_t kept = 0;

	vec_each (module, &process->modules)
		if (map_get(with_code, (*module)->start))
			process->modules.at[kept++] = *module;
	process->modules.count = kept;
	vec_each (mapping, &process->memory.mappings)
		if (mapping->module && !map_get(with_code, mapping->module->start))
			mapping->module = NULL;
}

static void add_mapped_files(struct process *process)
{
	struct map latest_by_path = {0}, with_code = {0};
	struct module *below = NULL;

	vec_each (mapping, &process->memory.mappings) {
		if (is_moved_code(process, below, mapping))
			mapping->module = below;
		else if (mapping->path)
			mapping->module = module_for(process, &latest_by_path, mapping);
		below = mapping->module;
		if (!below)
			continue;
		below->end = mapping->end;
		if (with_code.count < LIMIT_MODULES && shows_code(process, mapping))
			map_put(process->arena, &with_code, below->start, below);
	}
	if (with_code.count == LIMIT_MODULES)
		warnings_add(process->warnings, "the modules past the limit of %d are left out", LIMIT_MODULES);
	drop_data_files(process, &with_code);
}

static void add_vdso(struct process *process)
{
	uint64_t start = process_auxv(process, AT_SYSINFO_EHDR);
	struct mapping *mapping = start ? mapping_at(process, start) : NULL;

	if (!mapping || mapping->module)
		return;
	mapping->module = module_map_add(process, NULL, start);
	mapping->module->name = "[vdso]";
	mapping->module->end = mapping->end;
}

static struct module *find_executable(struct process *process)
{
	struct module *started = module_at(process, process_auxv(process, AT_PHDR));

	if (!started)
		started = module_at(process, process_auxv(process, AT_ENTRY));
	/* After `ld.so ./program` the kernel knows of the dynamic linker alone. Only a program has DT_DEBUG. */
	if (started && !process_auxv(process, AT_BASE) && !elf_find_segment(started->segments, PT_INTERP))
		vec_each (module, &process->modules)
			if (module_map_debug_address(process, *module, (*module)->segments))
				return *module;
	return started;
}

void module_map_build(struct process *process)
{
	add_mapped_files(process);
	add_vdso(process);
	process->executable = find_executable(process);
}
