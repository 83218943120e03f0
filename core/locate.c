#include "core/locate.h"

#include "core/image.h"
#include "core/module_map.h"

#include <errno.h>

enum {
	MAX_VDSO_SIZE = 1 << 20
};

static bool same_segments(struct segments left, struct segments right)
{
	return left.count == right.count && memcmp(left.at, right.at, left.count * sizeof *left.at) == 0;
}

static enum module_status identify(const struct core *core, const struct module *module, const struct image *image)
{
	if (image->header.machine != core->header.machine || image->header.encoding.word != core->encoding.word)
		return MODULE_MISMATCH;
	if (module->build_id.size)
		return bytes_equal(module->build_id, image->build_id) ? MODULE_FOUND : MODULE_MISMATCH;
	if (!module->segments.count)
		return MODULE_UNVERIFIED;
	return module->header.entry == image->header.entry && same_segments(module->segments, image->segments)
		       ? MODULE_FOUND
		       : MODULE_MISMATCH;
}

static const char *id_text(struct core *core, struct bytes build_id)
{
	return build_id.size ? elf_build_id_text(core->arena, build_id) : "none";
}

static bool try_file(struct core *core, struct module *module, enum files_origin origin, const char *path)
{
	int fd = files_open(&core->files, origin, path);
	const char *reason = fd < 0 ? strerror(errno) : "not an ELF file";
	struct image *image = fd < 0 ? NULL : image_from_file(core->arena, fd, path);

	if (!image) {
		if (!module->trouble)
			module->trouble = arena_printf(core->arena, "%s: %s; its frames have no names", path, reason);
		return false;
	}
	module->status = identify(core, module, image);
	if (module->status == MODULE_MISMATCH) {
		module->trouble = arena_printf(
			core->arena, "%s is not the build that crashed (build ID %s, the core has %s); pass that build",
			path, id_text(core, image->build_id), id_text(core, module->build_id));
		return false;
	}
	module->image = image;
	module->trouble = module->status == MODULE_UNVERIFIED
				  ? arena_printf(core->arena,
						 "%s is used unverified: the core holds nothing to check it by", path)
				  : NULL;
	if (!module->bias_known)
		module->bias_known = module_map_bias(image->segments, module->start, &module->bias);
	return true;
}

void locate_binary(struct core *core, struct module *module)
{
	module->status = MODULE_MISSING;
	if (!module->path) {
		struct bytes bytes =
			memory_load(core, module->start, min_u64(module->end - module->start, MAX_VDSO_SIZE));
		module->image = image_from_bytes(core->arena, bytes, module->name);
		if (module->image)
			module->status = MODULE_MEMORY;
		return;
	}
	if (module == core->executable && core->files.executable) {
		if (try_file(core, module, FILES_HOST, core->files.executable))
			return;
		warnings_add(core->warnings, "%s", module->trouble);
	}
	try_file(core, module, FILES_TARGET, module->path);
}
