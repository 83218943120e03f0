#include "report/build/modules.h"

#include "elf/image.h"
#include "locate/files.h"

/* What Sentry and Breakpad know a file by if it has no build ID. */
static const char *text_id_of(struct arena *arena, const struct image *image)
{
	uint8_t id[ELF_SHORT_ID_SIZE];

	if (!image || image->build_id.size || !image_short_id(image, id))
		return NULL;
	return elf_build_id_text(arena, (struct bytes){id, sizeof id});
}

static const struct report_module *entry_for(struct builder *builder, struct module *module)
{
	static const char *const statuses[] = {
		[MODULE_FOUND] = "found",       [MODULE_UNVERIFIED] = "unverified", [MODULE_MISSING] = "missing",
		[MODULE_MISMATCH] = "mismatch", [MODULE_MEMORY] = "memory",
	};
	struct report_module *entry = map_get(&builder->modules, (uintptr_t)module);

	if (entry)
		return entry;
	const struct image *image = module_image(builder->process, module);
	const struct image *debug = builder->options->modules ? module_debug_image(builder->process, module) : NULL;
	entry = arena_new(builder->arena, struct report_module);
	*entry = (struct report_module){
		.name = module->name,
		.path = module->path,
		.start = module->start,
		.end = module->end,
		.bias = module->bias,
		.build_id = module->build_id.size ? elf_build_id_text(builder->arena, module->build_id) : NULL,
		.text_id = text_id_of(builder->arena, image),
		.status = statuses[module->status],
		.file = module->status == MODULE_FOUND || module->status == MODULE_UNVERIFIED ? image->path : NULL,
		.debug_file = debug ? debug->path : NULL,
		.package = module_package(builder->process, module),
	};
	map_put(builder->arena, &builder->modules, (uintptr_t)module, entry);
	return entry;
}

const struct report_module *modules_use(struct builder *builder, struct module *module)
{
	const struct report_module *entry = entry_for(builder, module);

	if (module->trouble)
		warnings_add(builder->process->warnings, "%s", module->trouble);
	module->trouble = NULL;
	return entry;
}

void modules_finish(struct builder *builder)
{
	if (builder->process->executable)
		modules_use(builder, builder->process->executable);
	if (!builder->options->modules)
		return;
	/* A line in the list is not worth a download. */
	if (builder->process->locator)
		files_of(builder->process)->debuginfod = false;
	vec_each (module, &builder->process->modules)
		vec_push(builder->arena, &builder->report->modules, entry_for(builder, *module));
}
