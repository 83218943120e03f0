#include "core/debug_file.h"

#include "core/image.h"

static struct image *try_folder(struct core *core, enum files_origin origin, const char *folder, struct bytes build_id)
{
	const char *id = elf_build_id_text(core->arena, build_id);
	const char *path = arena_printf(core->arena, "%s/.build-id/%.2s/%s.debug", folder, id, id + 2);
	int fd = files_open(&core->files, origin, path);
	struct image *image = fd < 0 ? NULL : image_from_file(core->arena, fd, path);

	return image && bytes_equal(image->build_id, build_id) ? image : NULL;
}

struct image *debug_file_by_build_id(struct core *core, struct bytes build_id)
{
	if (!build_id.size)
		return NULL;
	vec_each (folder, &core->files.debug_dirs) {
		struct image *image = try_folder(core, FILES_HOST, *folder, build_id);
		if (image)
			return image;
	}
	return try_folder(core, FILES_TARGET, "/usr/lib/debug", build_id);
}

struct image *debug_file_find(struct core *core, struct module *module)
{
	const struct image *image = module_image(core, module);

	if (image && image_section(image, ".debug_info"))
		return NULL;
	return debug_file_by_build_id(core, image ? image->build_id : module->build_id);
}
