#include "hook/file_server.h"

#include "elf/elf.h"
#include "locate/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug/"

enum {
	MAX_NAMES_SIZE = 16384 /* of section names that are looked through */
};

static int refuse(int fd, int reason)
{
	if (fd >= 0)
		close(fd);
	errno = reason;
	return -1;
}

/* From an O_PATH descriptor to one for reading. Merely opening a device can act on it. */
static int reopen(int handle)
{
	char path[32];
	struct stat status;

	if (fstat(handle, &status) != 0 || !S_ISREG(status.st_mode))
		return refuse(-1, EINVAL);
	snprintf(path, sizeof path, "/proc/self/fd/%d", handle);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

int file_server_open_mapped(const struct file_server *server, uint64_t address)
{
	int handle = server->process ? crashed_file_at(server->process, address) : -1;

	return handle < 0 ? refuse(-1, ENOENT) : reopen(handle);
}

/* The kernel resolves the path, since a container could swap a link in between our own steps. */
static int open_inside(int root, const char *path)
{
	struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
	int handle = (int)syscall(SYS_openat2, root, path, &how, sizeof how);

	if (handle < 0)
		return -1;
	int fd = reopen(handle);
	refuse(handle, errno);
	return fd;
}

/* The host's debug files serve a container that runs the same builds. */
static int find(const struct file_server *server, const char *path)
{
	int fd = server->process ? open_inside(server->process->root, path) : -1;

	if (fd >= 0 ||
	    (server->process && (strncmp(path, DEBUG_FOLDER, strlen(DEBUG_FOLDER)) != 0 || strstr(path, "/../"))))
		return fd;
	return files_open_regular("", path);
}

static int find_as_user(const struct file_server *server, const char *path)
{
	uid_t own_uid = geteuid(), uid = own_uid ? own_uid : (uid_t)server->crash->uid;
	gid_t own_gid = getegid();

	setfsgid(own_uid ? own_gid : (gid_t)server->crash->gid);
	setfsuid(uid);
	/* It tells of no failure, but returns the ID in force. */
	int fd = (uid_t)setfsuid(uid) == uid ? find(server, path) : refuse(-1, EPERM);
	int reason = errno;
	setfsuid(own_uid);
	setfsgid(own_gid);
	errno = reason;
	return fd;
}

static struct bytes read_at(int fd, uint64_t offset, uint8_t *buffer, size_t size)
{
	ssize_t got = offset <= INT64_MAX ? pread(fd, buffer, size, (off_t)offset) : 0;

	return (struct bytes){buffer, got > 0 ? (size_t)got : 0};
}

/* This runs as root, so it reads three fields into fixed buffers where libelf would do much more. */
static bool has_debug_sections(int fd, struct bytes start, const struct elf_header *header)
{
	static const char *const marks[] = {".debug_", ".zdebug_", ".symtab"};
	bool wide = header->encoding.word == 8;
	uint8_t buffer[MAX_NAMES_SIZE];
	struct reader reader = reader_at(
		start, wide ? offsetof(Elf64_Ehdr, e_shstrndx) : offsetof(Elf32_Ehdr, e_shstrndx), header->encoding);
	size_t size = wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);

	reader = reader_at(read_at(fd, header->sections_at + reader_u16(&reader) * size, buffer, size),
			   wide ? offsetof(Elf64_Shdr, sh_offset) : offsetof(Elf32_Shdr, sh_offset), header->encoding);
	uint64_t names_at = reader_word(&reader);
	struct bytes names = read_at(fd, names_at, buffer, (size_t)min_u64(reader_word(&reader), sizeof buffer));
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (memmem(names.data, names.size, marks[i], strlen(marks[i])))
			return true;
	return false;
}

static bool may_pass(const struct file_server *server, const char *path, int fd)
{
	uint8_t buffer[ELF_HEADER_MAX_SIZE];
	struct elf_header header;
	struct stat status;

	/* Files in /proc claim to be empty, and reading some of them consumes what they hold. */
	if (fstat(fd, &status) != 0 || !status.st_size)
		return false;
	if (fnmatch("/tmp/perf-[0-9]*.map", path, FNM_PATHNAME) == 0)
		return status.st_uid == server->crash->uid;
	struct bytes start = read_at(fd, 0, buffer, sizeof buffer);
	if (!elf_parse_header(start, &header) || header.type == ET_CORE)
		return false;
	return !server->process || crashed_has_mapped(server->process, status.st_ino) ||
	       has_debug_sections(fd, start, &header);
}

int file_server_open_path(const struct file_server *server, const char *path)
{
	if (*path != '/')
		return refuse(-1, ENOENT);
	int fd = find_as_user(server, path);
	return fd < 0 || may_pass(server, path, fd) ? fd : refuse(fd, EPERM);
}
