/* What the hook's half without privilege cannot do, and which files the other half gives it. */
#include "hook/file_server.h"
#include "hook/sandbox.h"
#include "test/support/check.h"

#include <elf.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MEMORY = 64 << 20
};

/* The status of a child that enters the sandbox and exits with what the probe returns. */
static int confined(int (*probe)(const struct sandbox *))
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		struct sandbox sandbox;
		struct error error;
		_exit(sandbox_enter(&sandbox, NULL, 0, (struct sandbox_limits){MEMORY, MEMORY}, &error)
			      ? probe(&sandbox)
			      : 255);
	}
	CHECK_EQUAL(waitpid(child, &status, 0), child);
	CHECK(WIFEXITED(status));
	return WEXITSTATUS(status);
}

/* One bit for each thing that worked. */
static int try_everything(const struct sandbox *sandbox)
{
	(void)sandbox;
	return (open("/dev/null", O_RDONLY) >= 0) | (socket(AF_UNIX, SOCK_DGRAM, 0) >= 0) << 1 |
	       (kill(getpid(), 0) == 0) << 2 | (geteuid() == 0) << 3 | (setpgid(0, 0) == 0) << 4;
}

static bool can_map(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

static int try_memory(const struct sandbox *sandbox)
{
	(void)sandbox;
	return can_map(MEMORY / 2) | can_map(MEMORY) << 1;
}

static int signal_that_ends_a_wait(const struct sandbox *sandbox)
{
	int child = sandbox_fork(sandbox, MEMORY, 1), status = 0;

	if (child == 0)
		_exit(poll(NULL, 0, 20000));
	waitpid(child, &status, 0);
	return WTERMSIG(status);
}

TEST(the_sandbox_has_no_files_sockets_signals_or_root)
{
	CHECK_EQUAL(confined(try_everything), 0);
}

TEST(the_sandbox_limits_memory)
{
	CHECK_EQUAL(confined(try_memory), 1);
}

TEST(the_walk_is_ended_when_its_time_is_up)
{
	CHECK_EQUAL(confined(signal_that_ends_a_wait), SIGALRM);
}

static void remove_file(void *path)
{
	unlink(path);
}

static const char *temporary(struct arena *arena, const void *data, size_t size)
{
	char *path = arena_string(arena, "/tmp/corewalk-test-XXXXXX", SIZE_MAX);
	int fd = mkstemp(path);

	CHECK(fd >= 0);
	arena_defer(arena, remove_file, path);
	arena_defer_close(arena, fd);
	CHECK_EQUAL(write(fd, data, size), size);
	return path;
}

/* An ELF file with one section's name, which its only section holds. */
static const char *elf_file(struct arena *arena, uint16_t type, const char *section)
{
	struct {
		Elf64_Ehdr header;
		Elf64_Shdr names;
		char text[16];
	} file = {
		.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
			   .e_type = htole16(type),
			   .e_shoff = htole64(sizeof(Elf64_Ehdr))},
		.names = {.sh_offset = htole64(sizeof(Elf64_Ehdr) + sizeof(Elf64_Shdr)), .sh_size = htole64(16)},
	};

	snprintf(file.text, sizeof file.text, "%s", section);
	return temporary(arena, &file, sizeof file);
}

static bool passes(const struct file_server *server, const char *path)
{
	int fd = file_server_open_path(server, path);

	return fd >= 0 && close(fd) == 0;
}

TEST(the_gate_gives_debug_files_and_refuses_others)
{
	struct crash crash = {.uid = getuid(), .gid = getgid()};
	struct crashed process;
	struct file_server gone = {&crash, NULL}, present = {&crash, &process};
	const char *text = temporary(arena, "secret", 6), *stripped = elf_file(arena, ET_DYN, ".text");
	const char *debug = elf_file(arena, ET_DYN, ".debug_info"), *core = elf_file(arena, ET_CORE, ".debug_info");

	crashed_open(arena, &(struct crash){.pid = (uint64_t)getpid()}, &process);
	CHECK(passes(&present, debug) && passes(&gone, debug));
	CHECK(!passes(&present, stripped) && passes(&gone, stripped));
	CHECK(!passes(&present, text) && !passes(&gone, text));
	CHECK(!passes(&present, core) && !passes(&gone, core));
	CHECK(!passes(&present, "/dev/null") && !passes(&gone, "/dev/null"));
	CHECK(!passes(&present, "/proc/self/exe") && !passes(&gone, "/proc/self/exe"));
}

TEST(a_process_matches_only_its_own_vector_id_and_user)
{
	uint64_t pid = (uint64_t)getpid();
	struct crashed process;

	crashed_open(arena, &(struct crash){.pid = pid}, &process);
	struct bytes auxv = process.auxv;
	uint8_t *changed = arena_copy(arena, auxv.data, auxv.size);
	changed[auxv.size / 2] ^= 1;
	CHECK(crashed_matches(&process, auxv, pid, getuid()));
	CHECK(!crashed_matches(&process, (struct bytes){changed, auxv.size}, pid, getuid()));
	CHECK(!crashed_matches(&process, bytes_slice(auxv, 0, 16), pid, getuid()));
	CHECK(!crashed_matches(&process, (struct bytes){0}, pid, getuid()));
	CHECK(!crashed_matches(&process, auxv, pid + 1, getuid()));
	CHECK(!crashed_matches(&process, auxv, pid, getuid() + 1));
}
