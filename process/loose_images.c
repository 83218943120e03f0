#include "process/loose_images.h"

#include "base/limits.h"
#include "process/module_map.h"

/* A file that was only read lies in memory as it does on the disk, and has no mapping for each segment. */
static bool is_loaded(struct process *process, struct module *image, const struct mapping *code)
{
	if (image->header.machine != process->header.machine ||
	    (image->header.type != ET_EXEC && image->header.type != ET_DYN))
		return false;
	bool has_code = false;
	vec_each (segment, &image->segments) {
		uint64_t start = image->bias + segment->address;
		const struct mapping *mapping = mapping_at(process, start);
		if (segment->type != PT_LOAD || !segment->memory_size)
			continue;
		if (!mapping)
			return false;
		has_code |= segment->flags & PF_X && mapping == code;
	}
	return has_code;
}

uint64_t loose_images_start(struct process *process, const struct mapping *code, struct module *found)
{
	size_t count = (size_t)(code - process->memory.mappings.at) + 1;

	if (code->module || !(code->flags & PF_X))
		return 0;
	for (size_t i = 0; i < count && i <= LOOSE_MAPPINGS_BEFORE_CODE; i++) {
		const struct mapping *mapping = code - i;
		if (mapping->module || mapping->flags & PF_W)
			break;
		*found = (struct module){.start = mapping->start};
		if (mapping->dumped && module_map_read_headers(process, found) && is_loaded(process, found, code))
			return mapping->start;
	}
	return 0;
}

void loose_images_add(struct process *process)
{
	struct module found;

	vec_each (mapping, &process->memory.mappings) {
		uint64_t start =
			process->modules.count < LIMIT_MODULES ? loose_images_start(process, mapping, &found) : 0;
		if (!start)
			continue;
		struct module *module = module_map_add(process, NULL, start);
		module->name = "[anonymous]";
		module->loose = true;
		module_map_claim(process, module, module->segments);
	}
}
