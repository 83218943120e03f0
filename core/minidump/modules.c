#include "core/minidump/minidump.h"

#include "base/limits.h"
#include "base/text.h"
#include "elf/image.h"
#include "process/module_map.h"

enum {
	MODULE_SIZE = 108,
	NAME_AT = 20,
	CODE_VIEW_AT = 76,
	MAX_CODE_VIEW_SIZE = 4 + 64,
	WHOLE_ID = 0x4270454c, /* "LEpB" and the build ID */
	SHORT_ID = 0x53445352, /* "RSDS" and its first bytes, in the place of a Windows GUID */
};

static struct container_list list_modules(struct minidump *dump, struct process *process)
{
	struct container_list list = container_list(&dump->container, STREAM_MODULES, MODULE_SIZE);

	if (list.count > LIMIT_MODULES)
		warnings_add(process->warnings, "the modules past the limit of %d are left out", LIMIT_MODULES);
	list.count = (size_t)min_u64(list.count, LIMIT_MODULES);
	return list;
}

static struct mapping read_extent(struct reader *entry)
{
	struct mapping extent = {.start = reader_u64(entry)};

	extent.end = (extent.start + reader_u32(entry) + MEMORY_PAGE_SIZE - 1) & ~(uint64_t)(MEMORY_PAGE_SIZE - 1);
	return extent;
}

void minidump_map_modules(struct minidump *dump, struct process *process)
{
	struct container_list list = list_modules(dump, process);

	for (size_t i = 0; i < list.count; i++) {
		struct reader entry = container_entry(&list, i);
		struct mapping extent = read_extent(&entry);
		if (extent.start < extent.end)
			vec_push(process->arena, &process->memory.mappings, extent);
	}
	mappings_sort(&process->memory);
}

static void read_build_id(struct minidump *dump, struct reader *entry, struct module *module)
{
	static const uint8_t zeros[MAX_CODE_VIEW_SIZE];

	reader_seek(entry, CODE_VIEW_AT);
	struct minidump_place place = container_place(&dump->container, entry);
	place.size = min_u64(place.size, MAX_CODE_VIEW_SIZE);
	struct reader record = container_reader(container_load(&dump->container, place));
	uint32_t kind = reader_u32(&record);
	struct bytes id = reader_bytes(&record, kind == SHORT_ID ? ELF_SHORT_ID_SIZE : place.size - 4);
	if (record.failed || (kind != WHOLE_ID && kind != SHORT_ID) || bytes_equal(id, (struct bytes){zeros, id.size}))
		return;
	module->build_id = id;
	/* Breakpad gives a file without a build ID a hash of this size in either kind of record. */
	module->id_may_be_short = id.size == ELF_SHORT_ID_SIZE;
}

static struct module *add_module(struct minidump *dump, struct process *process, struct reader *entry,
				 struct mapping extent)
{
	reader_seek(entry, NAME_AT);
	const char *path = container_string(&dump->container, reader_u32(entry));
	bool is_vdso = path && (text_begins_with(path, "linux-vdso") || text_begins_with(path, "linux-gate"));
	struct module *module = module_map_add(process, is_vdso ? NULL : path, extent.start);

	if (!module->path) {
		module->name = is_vdso ? "[vdso]" : "[unnamed]";
		module->loose = !is_vdso;
	}
	module_map_claim_range(process, module, extent.start, extent.end);
	return module;
}

void minidump_add_modules(struct process_source *source, struct process *process)
{
	struct minidump *dump = (struct minidump *)source;
	struct container_list list = list_modules(dump, process);

	for (size_t i = 0; i < list.count; i++) {
		struct reader entry = container_entry(&list, i);
		struct mapping extent = read_extent(&entry);
		const struct mapping *first = mapping_at(process, extent.start);
		/* Breakpad also lists fonts and other files of data, which the mappings have ruled out. */
		if (!first || extent.start >= extent.end || (!first->module && first->path))
			continue;
		struct module *module = first->module ?: add_module(dump, process, &entry, extent);
		if (!module->build_id.size)
			read_build_id(dump, &entry, module);
		if (i == 0 && !process->executable)
			process->executable = module;
	}
}
