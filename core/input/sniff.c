#include "core/input/sniff.h"

#include "core/input/decompress.h"
#include "core/magic.h"
#include "elf/elf.h"
#include "locate/files.h"

#include <unistd.h>

static bool begins_with(struct bytes start, const char *magic)
{
	return start.size >= strlen(magic) && memcmp(start.data, magic, strlen(magic)) == 0;
}

enum sniffed sniff_bytes(struct arena *arena, struct bytes start)
{
	struct flow nothing = {.ended = true};
	struct elf_header header;

	if (elf_parse_header(start, &header))
		return header.type == ET_CORE ? SNIFFED_CORE : SNIFFED_PROGRAM;
	if (begins_with(start, "#!"))
		return SNIFFED_PROGRAM;
	bool is_crash_report = start.size && memmem(start.data, start.size, "ProblemType:", strlen("ProblemType:"));
	return is_crash_report || magic_is_minidump(start) || decompress_open(arena, &nothing, start) ? SNIFFED_CORE
												      : SNIFFED_OTHER;
}

struct glance {
	struct arena arena;
	struct bytes start;
	enum sniffed result;
};

static void look(void *data)
{
	struct glance *glance = data;

	glance->result = sniff_bytes(&glance->arena, glance->start);
}

enum sniffed sniff_file(const char *path)
{
	uint8_t start[FLOW_PEEK_SIZE];
	int fd = files_open_regular(NULL, path);

	if (fd < 0)
		return SNIFFED_OTHER;
	ssize_t size = pread(fd, start, sizeof start, 0);
	struct glance glance = {.start = {start, size > 0 ? (size_t)size : 0}};
	close(fd);
	arena_run(&glance.arena, look, &glance);
	arena_free(&glance.arena);
	return glance.result;
}
