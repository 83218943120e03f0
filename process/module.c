#include "process/module.h"

#include "elf/image.h"

#include <json-c/json.h>

struct module *module_at(const struct process *process, uint64_t address)
{
	const struct mapping *mapping = mapping_at(process, address);

	return mapping ? mapping->module : NULL;
}

struct image *module_image(struct process *process, struct module *module)
{
	if (module->status != MODULE_UNTRIED)
		return module->image;
	module->status = MODULE_MISSING;
	if (process->locator)
		process->locator->find_binary(process, module);
	return module->image;
}

struct image *module_debug_image(struct process *process, struct module *module)
{
	if (!module->debug_tried) {
		module->debug_tried = true;
		module->debug_image = process->locator ? process->locator->find_debug_file(process, module) : NULL;
	}
	return module->debug_image;
}

static void release_json(void *object)
{
	json_object_put(object);
}

const char *module_package(struct process *process, struct module *module)
{
	const struct image *image = module_image(process, module);
	struct bytes note = module->package_note;

	if (!note.size && image)
		note = image->package_note;
	if (!note.size)
		return NULL;
	json_object *package = json_tokener_parse(arena_string(process->arena, (const char *)note.data, note.size));
	arena_defer(process->arena, release_json, package);
	const char *name = json_object_get_string(json_object_object_get(package, "name"));
	const char *version = json_object_get_string(json_object_object_get(package, "version"));
	return name && version ? arena_printf(process->arena, "%s %s", name, version) : name;
}

bool module_may_have_code(struct process *process, struct module *module, uint64_t address)
{
	struct segments segments = module->segments;

	if (!segments.count) {
		const struct image *image = module_image(process, module);
		if (!image)
			return true;
		segments = image->segments;
	}
	vec_each (segment, &segments)
		if (segment->type == PT_LOAD && address - module->bias - segment->address < segment->memory_size)
			return segment->flags & PF_X;
	return false;
}
