#include "core/module.h"

#include "core/core.h"
#include "core/debug_file.h"
#include "core/image.h"
#include "core/locate.h"

#include <json-c/json.h>

struct module *module_at(const struct core *core, uint64_t address)
{
	const struct mapping *mapping = memory_mapping(core, address);

	return mapping ? mapping->module : NULL;
}

struct image *module_image(struct core *core, struct module *module)
{
	if (module->status == MODULE_UNTRIED)
		locate_binary(core, module);
	return module->image;
}

struct image *module_debug_image(struct core *core, struct module *module)
{
	if (!module->debug_tried) {
		module->debug_tried = true;
		module->debug_image = debug_file_find(core, module);
	}
	return module->debug_image;
}

static void release_json(void *object)
{
	json_object_put(object);
}

const char *module_package(struct core *core, struct module *module)
{
	const struct image *image = module_image(core, module);
	struct bytes note = module->package_note;

	if (!note.size && image)
		note = image->package_note;
	if (!note.size)
		return NULL;
	json_object *package = json_tokener_parse(arena_string(core->arena, (const char *)note.data, note.size));
	arena_defer(core->arena, release_json, package);
	const char *name = json_object_get_string(json_object_object_get(package, "name"));
	const char *version = json_object_get_string(json_object_object_get(package, "version"));
	return name && version ? arena_printf(core->arena, "%s %s", name, version) : name;
}

bool module_may_have_code(struct core *core, struct module *module, uint64_t address)
{
	struct segments segments = module->segments;

	if (!segments.count) {
		const struct image *image = module_image(core, module);
		if (!image)
			return true;
		segments = image->segments;
	}
	vec_each (segment, &segments)
		if (segment->type == PT_LOAD && address - module->bias - segment->address < segment->memory_size)
			return segment->flags & PF_X;
	return false;
}
