#include "runtime/jit/perf_map.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define BLANKS " \t"

enum {
	FIRST_READ_SIZE = 64 << 10
};

/* Reads a number and the blanks behind it. Java writes the 0x that the others leave out. */
static bool parse_number(char **text, uint64_t *value)
{
	char *end;

	if (!isxdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, &end, 16);
	*text = end + strspn(end, BLANKS);
	return !errno && *text > end;
}

static bool parse_line(char *line, struct range *range)
{
	uint64_t size;

	if (!parse_number(&line, &range->start) || !parse_number(&line, &size))
		return false;
	range->data = line;
	return *line && !__builtin_add_overflow(range->start, size, &range->end);
}

/* Ends the line with a NUL, and returns its last byte. */
static char *cut_line(char *line, const char *limit)
{
	while (line < limit && *line != '\n' && *line != '\r')
		line++;
	bool has_both = line[0] == '\r' && line[1] == '\n';
	*line = '\0';
	return line + has_both;
}

void perf_map_parse(struct warnings *warnings, const char *path, char *text, size_t size, struct ranges *names)
{
	size_t number = 0, bad_count = 0, first_bad = 0;

	for (char *line = text, *end; line < text + size; line = end + 1) {
		struct range range = {.rank = ++number};
		end = cut_line(line, text + size);
		/* Maps that were joined have the mark on later lines too. */
		line += text_mark_size(line, SIZE_MAX);
		line += strspn(line, BLANKS);
		if (parse_line(line, &range))
			ranges_add(warnings->arena, names, range);
		else if (*line && !bad_count++)
			first_bad = number;
	}
	if (bad_count && !names->all.count)
		warnings_add(warnings, "%s is not a perf map: no line is START SIZE NAME in ASCII or UTF-8", path);
	else if (bad_count)
		warnings_add(warnings, "the perf map %s has lines that are not START SIZE NAME: %zu, from line %zu on",
			     path, bad_count, first_bad);
}

static void close_file(void *file)
{
	gzclose(file);
}

void perf_map_read(struct warnings *warnings, const char *path, int fd, struct ranges *names)
{
	struct arena *arena = warnings->arena;
	gzFile file = gzdopen(fd, "r");
	char *text = NULL;
	size_t size = 0, room = 0;
	int failure;

	if (!file) {
		close(fd);
		arena_exhausted(arena);
	}
	arena_defer(arena, close_file, file);
	while (size == room && size <= PERF_MAP_MAX_SIZE) {
		room = (size_t)min_u64(max_u64(2 * room, FIRST_READ_SIZE), PERF_MAP_MAX_SIZE + 1);
		text = arena_resize(arena, text, room + 1, 1);
		size += gzfread(text + size, 1, room - size, file);
	}
	const char *reason = strerror(errno);
	gzerror(file, &failure);
	if (failure == Z_MEM_ERROR)
		arena_exhausted(arena);
	text[size] = '\0';
	if (failure != Z_OK)
		warnings_add(warnings, "the perf map %s cannot be read: %s", path,
			     failure == Z_ERRNO ? reason : "its compressed data is damaged or cut short");
	else if (size > PERF_MAP_MAX_SIZE)
		warnings_add(warnings, "the perf map %s is larger than the limit of %d MiB", path,
			     PERF_MAP_MAX_SIZE >> 20);
	else
		perf_map_parse(warnings, path, text, size, names);
}
