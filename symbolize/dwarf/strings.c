#include "symbolize/dwarf/strings.h"

#include <unistd.h>

/* Touching a mapped page maps its 15 neighbours, and the exit unmaps them. A report takes few strings from all over a
 * large section, and reading each costs a fifth of that. */
enum {
	MIN_SPARSE_SIZE = 8 << 20,
	MAX_COPIED_STRINGS = 1024,
	MAX_COPIED_SIZE = 512,
};

struct sparse_strings {
	int fd; /* or -1 */
	struct map copies;
};

static struct sparse_strings *sparse_strings_of(struct debug_file *file)
{
	if (file->sparse_strings)
		return file->sparse_strings;
	struct sparse_strings *strings = file->sparse_strings = arena_new(file->arena, struct sparse_strings);

	strings->fd = image_reopen(file->image);
	if (strings->fd >= 0)
		arena_defer_close(file->arena, strings->fd);
	return strings;
}

static const char *copy_string(struct debug_file *file, uint64_t offset, uint64_t position)
{
	struct sparse_strings *strings = sparse_strings_of(file);
	char *copy = map_get(&strings->copies, offset), text[MAX_COPIED_SIZE];

	if (copy || strings->fd < 0 || strings->copies.count == MAX_COPIED_STRINGS)
		return copy;
	ssize_t got = pread(strings->fd, text, (size_t)min_u64(sizeof text, file->sections[DEBUG_STR].size - offset),
			    (off_t)position);
	if (got <= 0 || !memchr(text, '\0', (size_t)got))
		return NULL;
	copy = arena_string(file->arena, text, sizeof text);
	map_put(file->arena, &strings->copies, offset, copy);
	return copy;
}

const char *strings_at(struct debug_file *file, uint64_t offset)
{
	struct debug_section *section = &file->sections[DEBUG_STR];
	uint64_t start = (uintptr_t)section->data - (uintptr_t)file->image->file.data;
	bool is_sparse = section->size >= MIN_SPARSE_SIZE && start < file->image->file.size && offset < section->size;

	return (is_sparse ? copy_string(file, offset, start + offset) : NULL) ?: section_string(section, offset);
}
