#include "cmd/operands.h"

#include "base/text.h"
#include "core/input/sniff.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

enum {
	MAX_FOLDER_DEPTH = 16
};

static const char too_many[] = "too many operands";

static bool is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* ABRT's is read as one core. */
static bool is_problem_folder(struct arena *arena, const char *path)
{
	static const char *const suffixes[] = {"", ".zst", ".xz", ".lz4", ".gz"};
	struct stat status;

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (stat(arena_printf(arena, "%s/coredump%s", path, suffixes[i]), &status) == 0 &&
		    !S_ISDIR(status.st_mode))
			return true;
	return false;
}

static bool is_named_like_core(const char *name)
{
	return strcmp(name, "core") == 0 || fnmatch("core.*[0-9]", name, 0) == 0 || fnmatch("*.core", name, 0) == 0;
}

/* A core that is empty or overwritten is known only by its name, and deserves its error. */
static enum sniffed kind_of(const char *path)
{
	enum sniffed kind = strcmp(path, "-") == 0 ? SNIFFED_CORE : sniff_file(path);

	return kind == SNIFFED_OTHER && is_named_like_core(text_base_name(path)) ? SNIFFED_CORE : kind;
}

static int is_visible(const struct dirent *entry)
{
	return *entry->d_name != '.';
}

/* Links to folders are passed over, since they could lead in a circle. */
static void add_folder(struct arena *arena, const char *folder, unsigned depth, struct paths *cores)
{
	struct dirent **entries;
	int count = depth < MAX_FOLDER_DEPTH ? scandir(folder, &entries, is_visible, versionsort) : -1;
	struct stat status;

	if (count < 0) {
		vec_push(arena, cores, folder);
		return;
	}
	arena_defer(arena, free, entries);
	for (int i = 0; i < count; i++) {
		const char *path =
			arena_printf(arena, "%s%s%s", folder, *text_base_name(folder) ? "/" : "", entries[i]->d_name);
		free(entries[i]);
		bool is_inner_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
		if (is_inner_folder && !is_problem_folder(arena, path))
			add_folder(arena, path, depth + 1, cores);
		else if (is_inner_folder ||
			 (stat(path, &status) == 0 && S_ISREG(status.st_mode) && kind_of(path) == SNIFFED_CORE))
			vec_push(arena, cores, path);
	}
}

/* `kinds` has one for each operand. */
static bool are_several(struct arena *arena, const struct paths *given, const enum sniffed *kinds)
{
	size_t cores = 0;

	vec_each (path, given) {
		bool folder = is_folder(*path);
		if (folder && !is_problem_folder(arena, *path))
			return true;
		cores += folder || kinds[path - given->at] == SNIFFED_CORE;
		if (cores > 1)
			return true;
	}
	return false;
}

static const char *assign_several(struct arena *arena, const struct paths *given, struct operands *operands)
{
	vec_each (path, given) {
		size_t before = operands->cores.count;
		if (sniff_file(*path) == SNIFFED_PROGRAM) {
			if (operands->executable)
				return "more than one operand is a program";
			operands->executable = *path;
			continue;
		}
		if (is_folder(*path) && !is_problem_folder(arena, *path))
			add_folder(arena, *path, 0, &operands->cores);
		/* A folder without cores gets an error too. */
		if (operands->cores.count == before)
			vec_push(arena, &operands->cores, *path);
	}
	return NULL;
}

const char *operands_assign(struct arena *arena, const struct paths *given, struct operands *operands)
{
	enum sniffed *kinds = arena_array(arena, given->count, enum sniffed);

	for (size_t i = 0; given->count > 1 && i < given->count; i++)
		kinds[i] = kind_of(given->at[i]);
	if (!operands->core && are_several(arena, given, kinds))
		return assign_several(arena, given, operands);
	if (given->count > 2)
		return too_many;
	bool swapped = given->count == 2 && kinds[0] < kinds[1];
	for (size_t i = 0; i < given->count; i++) {
		const char **slot = operands->core ? &operands->executable : &operands->core;
		if (*slot)
			return too_many;
		*slot = given->at[i ^ swapped];
	}
	return operands->core ? NULL : "no core is named";
}
