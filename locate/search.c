#include "locate/search.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>

/* One of the files with a build ID. */
struct indexed_file {
	const char *path;
	struct indexed_file *next;
};

struct search_state *search_state(struct process *process)
{
	if (!files_of(process)->state)
		files_of(process)->state = arena_new(process->arena, struct search_state);
	return files_of(process)->state;
}

struct file_path search_path_of(struct process *process, const struct image *image)
{
	const struct file_path *place = map_get(&search_state(process)->places, (uintptr_t)image);

	return place ? *place : (struct file_path){0};
}

static int reopen(const struct image *image, void *process)
{
	struct file_path place = search_path_of(process, image);

	return files_open(files_of(process), place.origin, place.path);
}

static void remember_place(struct process *process, struct image *image, struct file_path place)
{
	image->reopen = reopen;
	image->reopen_context = process;
	map_put(process->arena, &search_state(process)->places, (uintptr_t)image,
		arena_copy(process->arena, &place, sizeof place));
	if (image->segments.count < image->header.segment_count)
		warnings_add(process->warnings,
			     "%s has more program headers than its size or the limit allows, so only %zu are read",
			     image->path, image->segments.count);
}

bool search_offer(struct search *search, struct file_path place, struct image *image)
{
	search->failure = NULL;
	remember_place(search->process, image, place);
	return search->accept(search, image);
}

struct image *search_open(struct process *process, struct file_path place, const char **failure)
{
	const char *root = place.origin == FILES_TARGET ? files_of(process)->sysroot : NULL;
	const char *shown =
		root ? arena_printf(process->arena, "%s/%s", root, place.path + (*place.path == '/')) : place.path;
	int fd = files_open(files_of(process), place.origin, place.path);

	if (fd < 0) {
		*failure = files_reason(errno);
		return NULL;
	}
	struct image *image = image_from_file(process->arena, fd, shown);
	*failure = image ? NULL : "not an ELF file";
	if (image)
		remember_place(process, image, place);
	return image;
}

bool search_lacks_code(const struct image *image)
{
	vec_each (section, &image->sections)
		if (section->type == SHT_NOBITS && strcmp(section->name, ".text") == 0)
			return true;
	return false;
}

bool search_at(struct search *search, enum files_origin origin, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	struct file_path place = {origin, arena_vprintf(search->process->arena, format, arguments)};
	va_end(arguments);
	struct image *image = search_open(search->process, place, &search->failure);
	return image && search->accept(search, image);
}

bool search_beside(struct search *search, const struct image *image, const char *name)
{
	struct file_path place = search_path_of(search->process, image);

	return place.path && search_at(search, place.origin, "%.*s%s", (int)(text_base_name(place.path) - place.path),
				       place.path, name);
}

bool search_debug_folders(struct search *search, const char *name, bool standard)
{
	name += strspn(name, "/");
	/* The folder may be where a debug package was unpacked. */
	vec_each (folder, &files_of(search->process)->debug_dirs)
		if (search_at(search, FILES_HOST, "%s/%s", *folder, name) ||
		    search_at(search, FILES_HOST, "%s" SEARCH_DEBUG_ROOT "/%s", *folder, name))
			return true;
	return standard && search_at(search, FILES_TARGET, SEARCH_DEBUG_ROOT "/%s", name);
}

/* A look at one file, in an arena of its own: a folder can hold more files than may be mapped at once. */
struct glance {
	struct arena arena;
	int fd;
	uint64_t key; /* 0 without a build ID */
};

static void read_key(void *data)
{
	struct glance *glance = data;
	const struct image *image = image_from_file(&glance->arena, glance->fd, "");

	if (image && image->build_id.size)
		glance->key = map_key(image->build_id.data, image->build_id.size);
}

static void index_file(struct process *process, const char *path)
{
	struct map *index = &search_state(process)->index;
	struct glance glance = {.fd = files_open(files_of(process), FILES_HOST, path)};
	bool had_memory = glance.fd < 0 || arena_run(&glance.arena, read_key, &glance);

	arena_free(&glance.arena);
	if (!had_memory)
		arena_exhausted(process->arena);
	if (!glance.key)
		return;
	struct indexed_file *file = arena_new(process->arena, struct indexed_file);
	*file = (struct indexed_file){path, map_get(index, glance.key)};
	map_put(process->arena, index, glance.key, file);
}

static void close_folder(void *folder)
{
	closedir(folder);
}

static void index_folder(struct process *process, const char *path)
{
	DIR *folder = opendir(path);

	if (!folder) {
		warnings_add(process->warnings, "%s cannot be searched by build ID: %s", path, strerror(errno));
		return;
	}
	arena_defer(process->arena, close_folder, folder);
	for (const struct dirent *entry; (entry = readdir(folder));)
		index_file(process, arena_printf(process->arena, "%s/%s", path, entry->d_name));
}

static bool search_index(struct search *search, struct bytes build_id)
{
	struct process *process = search->process;
	struct search_state *state = search_state(process);

	if (!state->indexed) {
		state->indexed = true;
		vec_each (folder, &files_of(process)->lib_paths)
			index_folder(process, *folder);
		vec_each (folder, &files_of(process)->debug_dirs)
			index_folder(process, *folder);
	}
	for (const struct indexed_file *file = map_get(&state->index, map_key(build_id.data, build_id.size)); file;
	     file = file->next)
		if (search_at(search, FILES_HOST, "%s", file->path))
			return true;
	return false;
}

bool search_by_build_id(struct search *search, struct bytes build_id, enum search_kind kind)
{
	struct process *process = search->process;

	if (!build_id.size)
		return false;
	const char *id = elf_build_id_text(process->arena, build_id);
	const char *name =
		arena_printf(process->arena, ".build-id/%.2s/%s%s", id, id + 2, kind == SEARCH_BINARY ? "" : ".debug");
	vec_each (folder, &files_of(process)->lib_paths)
		if (search_at(search, FILES_HOST, "%s/%s", *folder, name))
			return true;
	return search_debug_folders(search, name, true) ||
	       (kind == SEARCH_BINARY && search_at(search, FILES_TARGET, "/usr/lib/%s", name)) ||
	       search_index(search, build_id);
}
