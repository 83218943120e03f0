#include "locate/debug_file.h"

#include "locate/given_file.h"
#include "locate/identity.h"

#include "base/deflate.h"
#include "base/text.h"
#include <lzma.h>

enum {
	LIMIT_MINI_SIZE = 256 << 20, /* of MiniDebugInfo, unpacked; corewalk(1) states it */
	USUAL_MINI_RATIO = 8,
};

struct debug_search {
	struct search search;
	const struct image *binary; /* or NULL */
	struct bytes build_id;      /* or none */
	bool by_link;               /* the file must have `crc` too */
	uint32_t crc;
	struct image *found;
	const char *refusal; /* the warning for the first file of another build */
};

static bool refuse(struct debug_search *self, const struct image *image, const char *difference)
{
	if (!self->refusal)
		self->refusal = arena_printf(self->search.process->arena,
					     "%s is the debug file of another build (%s); give the right one's folder "
					     "with --debug-dir, or try --debuginfod",
					     image->path, difference);
	return false;
}

static bool adds_to(const struct image *image, const struct image *binary)
{
	static const char *const names[] = {".debug_info", ".symtab", ".debug_frame"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (image_section(image, names[i]) && !(binary && image_section(binary, names[i])))
			return true;
	return false;
}

static uint64_t text_address(const struct image *image)
{
	vec_each (section, &image->sections)
		if (strcmp(section->name, ".text") == 0)
			return section->address;
	return 0;
}

static bool accept_debug_file(struct search *search, struct image *image)
{
	struct debug_search *self = (struct debug_search *)search;
	uint64_t text = self->binary ? text_address(self->binary) : 0;

	if (!adds_to(image, self->binary))
		return false;
	if (self->build_id.size && (image->build_id.size || !self->by_link) &&
	    !bytes_equal(image->build_id, self->build_id))
		return refuse(self, image, identity_both_ids(search->process->arena, image->build_id, self->build_id));
	if (self->by_link && deflate_crc32(0, image->file.data, image->file.size) != self->crc)
		return refuse(self, image, "its CRC is not the one in .gnu_debuglink");
	if (text && text != text_address(image))
		return refuse(self, image, "its code lies at another address");
	self->found = image;
	return true;
}

/* The operand may be the debug file itself; or it may be a stripped copy of the file that ran. */
static bool try_other_copies(struct debug_search *self, const struct module *module)
{
	struct process *process = self->search.process;
	struct image *given = given_file_of(process)->image;

	if (!given || !self->build_id.size || !bytes_equal(given->build_id, self->build_id))
		return false;
	if (given != self->binary)
		return accept_debug_file(&self->search, given);
	struct debug_search quiet = *self;
	bool found = module->path && search_at(&quiet.search, FILES_TARGET, "%s", module->path);
	self->found = quiet.found;
	return found;
}

/* `name` in the module's folder as the core has it, and in that folder's mirror under each debug folder. */
static bool try_modules_folder(struct search *search, const struct module *module, const char *name)
{
	if (!module->path)
		return false;
	const char *path =
		arena_printf(search->process->arena, "%.*s%s", (int)(module->name - module->path), module->path, name);
	return search_at(search, FILES_TARGET, "%s", path) ||
	       (!strstr(path, "../") && search_debug_folders(search, path, true));
}

static bool try_debug_link(struct debug_search *self, const struct module *module)
{
	struct search *search = &self->search;
	const struct image *binary = self->binary;
	const struct section *section = binary ? image_section(binary, ".gnu_debuglink") : NULL;

	if (!section)
		return false;
	struct reader reader = reader_of(section->stored, binary->header.encoding);
	const char *name = text_base_name(reader_string(&reader));
	reader_skip(&reader, -reader.offset & 3);
	self->crc = reader_u32(&reader);
	self->by_link = true;
	const char *hidden = arena_printf(search->process->arena, ".debug/%s", name);
	bool found = !reader.failed &&
		     (search_beside(search, binary, name) || search_beside(search, binary, hidden) ||
		      search_debug_folders(search, name, false) || try_modules_folder(search, module, name));
	self->by_link = false;
	return found;
}

static struct image *unpack_mini(struct process *process, const struct image *binary)
{
	const struct section *section = binary ? image_section(binary, ".gnu_debugdata") : NULL;
	lzma_ret result = LZMA_BUF_ERROR;
	uint8_t *buffer = NULL;
	size_t size = 0;

	if (!section)
		return NULL;
	/* The buffer doubles until the data fits. */
	struct bytes packed = section->stored;
	for (size_t room = 0; result == LZMA_BUF_ERROR && room < LIMIT_MINI_SIZE;) {
		uint64_t memory_limit = LIMIT_MINI_SIZE;
		size_t used = 0;
		room = (size_t)min_u64(room ? room * 2 : (uint64_t)packed.size * USUAL_MINI_RATIO, LIMIT_MINI_SIZE);
		buffer = arena_resize(process->arena, buffer, room, 1);
		result = lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed.data, &used, packed.size, buffer,
						   &size, room);
	}
	if (result == LZMA_MEM_ERROR)
		arena_exhausted(process->arena);
	struct image *image =
		result == LZMA_OK ? image_from_bytes(process->arena, (struct bytes){buffer, size}, binary->path) : NULL;
	if (!image)
		warnings_add(process->warnings, "the MiniDebugInfo of %s is damaged, or over the limit of %d MiB",
			     binary->path, LIMIT_MINI_SIZE >> 20);
	return image;
}

struct image *debug_file_find(struct process *process, struct module *module)
{
	const struct image *binary = module_image(process, module);
	struct debug_search self = {.search = {.process = process, .accept = accept_debug_file},
				    .binary = binary,
				    .build_id = binary && binary->build_id.size ? binary->build_id : module->build_id};

	if (binary && image_section(binary, ".debug_info"))
		return NULL;
	if (try_other_copies(&self, module) || search_by_build_id(&self.search, self.build_id, SEARCH_DEBUG_FILE) ||
	    try_debug_link(&self, module) || search_servers(&self.search, self.build_id, SEARCH_DEBUG_FILE))
		return self.found;
	if (self.refusal)
		warnings_add(process->warnings, "%s", self.refusal);
	return unpack_mini(process, binary);
}

/* How one file names its alternate, or how an alternate in DWARF 5's form names itself. */
struct alternate_link {
	const char *path; /* NULL if there is no link */
	struct bytes id;
};

static struct alternate_link read_alternate_link(const struct image *image)
{
	struct section *gnu = image_section(image, ".gnu_debugaltlink");
	struct reader reader = reader_of(image_contents(image, gnu ? gnu : image_section(image, ".debug_sup")),
					 image->header.encoding);
	struct alternate_link link;

	if (!gnu)
		reader_skip(&reader, 3); /* the version, and whether this is the supplement */
	link.path = reader_string(&reader);
	link.id = reader_bytes(&reader, gnu ? reader_left(&reader) : reader_uleb(&reader));
	return reader.failed ? (struct alternate_link){0} : link;
}

static bool accept_alternate(struct search *search, struct image *image)
{
	struct debug_search *self = (struct debug_search *)search;
	struct alternate_link own = read_alternate_link(image);
	struct bytes id = own.path && !*own.path ? own.id : image->build_id;

	if (!bytes_equal(id, self->build_id))
		return refuse(self, image, identity_both_ids(search->process->arena, id, self->build_id));
	self->found = image;
	return true;
}

struct image *debug_file_alternate(struct process *process, const struct image *holder)
{
	struct alternate_link link = read_alternate_link(holder);
	struct debug_search self = {.search = {.process = process, .accept = accept_alternate}, .build_id = link.id};
	struct search *search = &self.search;

	if (!link.path || !link.id.size)
		return NULL;
	/* Distributions keep these files in .dwz under the debug root, and some give them no link in .build-id. */
	const char *packaged = strstr(link.path, ".dwz/"), *name = text_base_name(link.path);
	if ((*link.path == '/' ? search_at(search, FILES_TARGET, "%s", link.path)
			       : search_beside(search, holder, link.path)) ||
	    (packaged && search_debug_folders(search, packaged, true)) ||
	    search_by_build_id(search, link.id, SEARCH_DEBUG_FILE) || search_beside(search, holder, name) ||
	    search_debug_folders(search, name, false) || search_servers(search, link.id, SEARCH_DEBUG_FILE))
		return self.found;
	if (self.refusal)
		warnings_add(process->warnings, "%s", self.refusal);
	else
		warnings_add(process->warnings,
			     "%s, which holds part of the DWARF of %s, is missing (build ID %s); give its folder with "
			     "--debug-dir",
			     link.path, holder->path, elf_build_id_text(process->arena, link.id));
	return NULL;
}

struct split_search {
	struct search search;
	const char *section; /* that the file must have */
	struct split_taker *taker;
};

static bool accept_split(struct search *search, struct image *image)
{
	struct split_search *self = (struct split_search *)search;

	return image_section(image, self->section) && self->taker->take(self->taker, image);
}

static bool try_package_of(struct search *search, const struct image *image)
{
	struct file_path place = search_path_of(search->process, image);

	return place.path && search_at(search, place.origin, "%s.dwp", place.path);
}

bool debug_file_package(struct process *process, struct module *module, struct split_taker *taker)
{
	struct split_search self = {{.process = process, .accept = accept_split}, ".debug_cu_index", taker};
	struct search *search = &self.search;
	const struct image *binary = module_image(process, module), *debug = module_debug_image(process, module);
	const char *name = arena_printf(process->arena, "%s.dwp", module->name);

	return try_package_of(search, binary) || try_package_of(search, debug) ||
	       search_debug_folders(search, name, false) || search_beside(search, binary, name) ||
	       search_beside(search, debug, name) || try_modules_folder(search, module, name);
}

static bool try_near_module(struct search *search, struct module *module, const char *name)
{
	return search_debug_folders(search, name, false) ||
	       search_beside(search, module_image(search->process, module), name) ||
	       search_beside(search, module_debug_image(search->process, module), name);
}

/* Files that were shipped with the binary come before the build tree, which may have been rebuilt since. */
bool debug_file_split(struct process *process, struct module *module, const char *folder, const char *name,
		      struct split_taker *taker)
{
	struct split_search self = {{.process = process, .accept = accept_split}, ".debug_info.dwo", taker};
	const char *path = *name == '/' || !folder ? name : arena_printf(process->arena, "%s/%s", folder, name);

	return try_near_module(&self.search, module, name) || search_at(&self.search, FILES_TARGET, "%s", path) ||
	       try_near_module(&self.search, module, path) ||
	       try_near_module(&self.search, module, text_base_name(name));
}
