#include "locate/locate.h"

#include "base/text.h"
#include "locate/changed_file.h"
#include "locate/debug_file.h"
#include "locate/given_file.h"
#include "locate/identity.h"
#include "locate/inner_image.h"
#include "locate/loaded_image.h"
#include "locate/read_ahead.h"
#include "process/module_map.h"

#include <inttypes.h>

struct binary_search {
	struct search search;
	struct module *module;
	const char *absence;  /* why the core's own path gave no file */
	const char *mismatch; /* the warning for the first file of another build */
	bool needs_proof;     /* an unverified file will not do */
	struct image *cut;    /* the right build, but only a part of it */
};

static bool is_cut_short(const struct image *image)
{
	vec_each (segment, &image->segments)
		if (segment->type == PT_LOAD && image_segment_bytes(image, segment).size < segment->file_size)
			return true;
	return image->header.sections_at >= image->file.size;
}

static void adopt(struct process *process, struct module *module, struct image *image, enum module_status status)
{
	const struct segment *ran = elf_find_segment(module->segments, PT_GNU_EH_FRAME);
	const struct segment *found = elf_find_segment(image->segments, PT_GNU_EH_FRAME);

	module->image = image;
	module->status = status;
	if (module->id_may_be_short)
		module->build_id = image->build_id;
	module->id_may_be_short = false;
	if (!module->bias_known)
		module->bias_known = module_map_bias(image->segments, module->start, &module->bias);
	/* prelink moves a library and leaves its build ID. */
	if (ran && found && ran->address != found->address) {
		module->bias += ran->address - found->address;
		module->segments = image->segments;
	}
	if (status == MODULE_UNVERIFIED)
		module->trouble = arena_printf(
			process->arena, "%s is used unverified: the core holds nothing to check it by", image->path);
}

static const char *way_out(const struct process *process, const struct module *module)
{
	return arena_printf(process->arena, "%s, or try --sysroot%s",
			    module == process->executable ? "pass that build as the executable"
							  : "give that build's folder with --lib-path",
			    files_of(process)->debuginfod ? "" : " or --debuginfod");
}

static bool accept_binary(struct search *search, struct image *image)
{
	struct binary_search *self = (struct binary_search *)search;
	struct process *process = search->process;
	struct identity identity = identity_check(process, self->module, image);

	if (identity.status == MODULE_UNVERIFIED && self->needs_proof)
		identity = (struct identity){MODULE_MISMATCH, "the file that was loaded has been deleted"};
	if (identity.status == MODULE_MISMATCH) {
		if (!self->mismatch)
			self->mismatch = arena_printf(process->arena, "%s is not the build that crashed (%s); %s",
						      image->path, identity.difference, way_out(process, self->module));
		return false;
	}
	if (search_lacks_code(image))
		return false;
	if (is_cut_short(image)) {
		if (identity.status == MODULE_FOUND)
			self->cut = image;
		return false;
	}
	adopt(process, self->module, image, identity.status);
	return true;
}

static bool has_build_id_of(const struct module *module, const struct image *image)
{
	return image && identity_has_id(module, image);
}

static bool is_some_modules(const struct process *process, const struct image *image)
{
	vec_each (module, &process->modules)
		if (has_build_id_of(*module, image))
			return true;
	return false;
}

/* The user hears of a wrong operand even if the right file turns up elsewhere. */
static bool try_given_file(struct binary_search *self)
{
	struct process *process = self->search.process;
	const struct given_file *given = given_file_of(process);

	if (has_build_id_of(self->module, given->image))
		return accept_binary(&self->search, given->image);
	if (self->module != process->executable || is_some_modules(process, given->image))
		return false;
	if (given->failure)
		warnings_add(process->warnings, "%s cannot be used as the executable: %s",
			     files_of(process)->executable, given->failure);
	if (given->image && accept_binary(&self->search, given->image))
		return true;
	if (self->mismatch)
		warnings_add(process->warnings, "%s", self->mismatch);
	return false;
}

static bool try_lib_paths(struct binary_search *self)
{
	const char *path = self->module->path;

	vec_each (folder, &files_of(self->search.process)->lib_paths)
		if (search_at(&self->search, FILES_HOST, "%s/%s", *folder, self->module->name) ||
		    (*path == '/' && !strstr(path, "/../") &&
		     search_at(&self->search, FILES_HOST, "%s%s", *folder, path)))
			return true;
	return false;
}

static bool try_own_path(struct binary_search *self)
{
	static const char merged[] = "/usr/";
	const struct files *files = files_of(self->search.process);
	const struct module *module = self->module;
	const char *path = module->path;

	/* On this host, whatever took a deleted file's place is most likely an upgrade. */
	self->needs_proof = module->deleted && !files->sysroot && !files->open;
	if (module->file_offset) {
		bool inside = inner_image_search(&self->search, module);
		self->absence = self->search.failure;
		return inside;
	}
	struct image *ready = read_ahead_take(self->search.process, module);
	bool found = ready ? search_offer(&self->search, (struct file_path){FILES_TARGET, path}, ready)
			   : search_at(&self->search, FILES_TARGET, "%s", path);
	self->absence = self->search.failure;
	self->needs_proof = false;
	if (found || (module->deleted && search_at(&self->search, FILES_TARGET, "%s (deleted)", path)))
		return true;
	if (!files->sysroot || !self->absence || *path != '/')
		return false;
	/* A sysroot of unpacked packages lacks the links that join /lib and /usr/lib. */
	return strncmp(path, merged, strlen(merged)) == 0
		       ? search_at(&self->search, FILES_TARGET, "%s", path + strlen(merged) - 1)
		       : search_at(&self->search, FILES_TARGET, "/usr%s", path);
}

static bool try_library_folders(struct binary_search *self)
{
	const char *const *folder = self->search.process->source->library_folders;

	for (; folder && *folder && !strchr(self->module->path, '/'); folder++)
		if (search_at(&self->search, FILES_TARGET, "%s/%s", *folder, self->module->path))
			return true;
	return false;
}

static bool try_near_executable(struct binary_search *self)
{
	struct search *search = &self->search;
	struct process *process = search->process;
	const struct given_file *given = given_file_of(process);
	const char *recorded = process->recorded_executable;

	self->needs_proof = self->module->deleted;
	if (self->module == process->executable)
		return (recorded && search_at(search, FILES_TARGET, "%s", recorded)) ||
		       (given->interpreter && search_at(search, FILES_TARGET, "%s", given->interpreter));
	const struct image *executable = process->executable ? module_image(process, process->executable) : NULL;
	return search_beside(search, given->image, self->module->name) ||
	       (executable != given->image && search_beside(search, executable, self->module->name));
}

static const char *id_of(const struct process *process, const struct module *module)
{
	return module->build_id.size ? elf_build_id_text(process->arena, module->build_id) : "unknown";
}

static const char *explain_absence(const struct binary_search *self)
{
	struct process *process = self->search.process;
	const struct module *module = self->module;
	const char *reason = self->absence ? self->absence : "the file there is cut short, or has no code";

	return arena_printf(process->arena, "%s%s is missing%s (%s; build ID %s); %s", module->path,
			    module->deleted ? ", deleted while in use," : "",
			    files_of(process)->sysroot ? " in the sysroot" : "", reason, id_of(process, module),
			    way_out(process, module));
}

/* No whole file of the right build is to be had. */
static void make_do(const struct binary_search *self)
{
	struct process *process = self->search.process;
	struct module *module = self->module;

	if (self->cut) {
		adopt(process, module, self->cut, MODULE_FOUND);
		module->trouble = arena_printf(process->arena, "%s is cut short, so names and frames may be missing",
					       self->cut->path);
		return;
	}
	module->image = loaded_image_rebuild(process, module);
	module->status = self->mismatch ? MODULE_MISMATCH : module->image ? MODULE_MEMORY : MODULE_MISSING;
	module->trouble = self->mismatch ? self->mismatch : explain_absence(self);
	if (module->status == MODULE_MEMORY)
		module->trouble = arena_printf(
			process->arena, "%s is read from the core, which has only its exported names", module->path);
}

/* An image without a path can only be found by its build ID. */
static void locate_loose(struct binary_search *self)
{
	struct process *process = self->search.process;
	struct module *module = self->module;

	if (try_given_file(self) || search_by_build_id(&self->search, module->build_id, SEARCH_BINARY) ||
	    search_servers(&self->search, module->build_id, SEARCH_BINARY)) {
		module->name = text_base_name(module->image->path);
		return;
	}
	module->image = loaded_image_rebuild(process, module);
	module->status = module->image ? MODULE_MEMORY : MODULE_MISSING;
	module->trouble =
		arena_printf(process->arena, "the core names no file for the image at 0x%" PRIx64 " (build ID %s); %s",
			     module->start, id_of(process, module), way_out(process, module));
}

static void locate_binary(struct process *process, struct module *module)
{
	struct binary_search self = {.search = {.process = process, .accept = accept_binary}, .module = module};

	if (module->loose) {
		locate_loose(&self);
		return;
	}
	if (!module->path) {
		module->image = loaded_image_of_vdso(process, module);
		if (module->image)
			module->status = MODULE_MEMORY;
		return;
	}
	if (!try_given_file(&self) && !try_lib_paths(&self) && !try_own_path(&self) && !try_near_executable(&self) &&
	    !try_library_folders(&self) && !search_by_build_id(&self.search, module->build_id, SEARCH_BINARY) &&
	    !search_servers(&self.search, module->build_id, SEARCH_BINARY))
		make_do(&self);
	module->trouble = changed_file_warning(process, module) ?: module->trouble;
}

struct locator *locate_start(struct arena *arena, const struct files *files)
{
	struct file_locator *self = arena_new(arena, struct file_locator);

	*self = (struct file_locator){{read_ahead_prepare, locate_binary, debug_file_find, files->executable}, *files};
	return &self->locator;
}
