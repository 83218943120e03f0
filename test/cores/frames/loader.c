/* Gets at the plugin in argv[2] in the way that argv[1] names, and crashes in a function that it calls back. */
#include "common.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <sys/mman.h>

enum {
	PAGE = 4096,
	ARCHIVE_OFFSET = 2 * PAGE,
	IMAGE_ROOM = 1 << 20,
};

static NOINLINE int called_back(int value)
{
	*null_pointer = value;
	return value;
}

static bool is(const char *way, const char *name)
{
	return strcmp(way, name) == 0;
}

/* Places the segments of the image at an offset in the file, as mappings or as copies. Nothing is relocated. */
static char *place(const char *path, off_t offset, bool copies)
{
	int fd = open(path, O_RDONLY);
	const ElfW(Ehdr) *header = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, offset);
	const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
	char *base = mmap(NULL, IMAGE_ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++) {
		size_t into = segment->p_vaddr % PAGE, size = into + segment->p_filesz;
		int rights = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) |
			     (segment->p_flags & PF_W ? PROT_WRITE : 0);
		off_t from = offset + (off_t)(segment->p_offset - into);
		if (segment->p_type != PT_LOAD)
			continue;
		char *start = base + segment->p_vaddr - into;
		if (!copies) {
			KEEP(mmap(start, size, rights, MAP_PRIVATE | MAP_FIXED, fd, from));
			continue;
		}
		mprotect(start, size, PROT_READ | PROT_WRITE);
		KEEP(pread(fd, start, size, from));
		mprotect(start, size, rights);
	}
	return base;
}

static void move_to_memfd(char *code)
{
	char *page = code - (size_t)code % PAGE;
	int fd = memfd_create("text", 0);

	KEEP(write(fd, page, PAGE));
	KEEP(mmap(page, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, fd, 0));
}

/* For "archive" and "unpack", argv[3] is the address of plugin_enter in the file. */
static void *find_entry(char **argv)
{
	const char *way = argv[1], *path = argv[2];

	if (is(way, "archive") || is(way, "unpack"))
		return place(path, is(way, "archive") ? ARCHIVE_OFFSET : 0, is(way, "unpack")) +
		       strtoul(argv[3], NULL, 16);
	void *entry = dlsym(dlmopen(is(way, "namespace") ? LM_ID_NEWLM : LM_ID_BASE, path, RTLD_NOW), "plugin_enter");
	if (is(way, "memfd"))
		move_to_memfd(entry);
	if (is(way, "empty"))
		KEEP(truncate(path, 0));
	if (is(way, "rewrite")) {
		static char contents[IMAGE_ROOM];
		ssize_t size = read(open(path, O_RDONLY), contents, sizeof contents);
		KEEP(write(open(path, O_WRONLY | O_TRUNC), contents, (size_t)size));
	}
	return entry;
}

int main(int argc, char **argv)
{
	int (*enter)(int (*)(int)) = find_entry(argv);
	int result = enter(called_back);

	KEEP(argc);
	return result;
}
