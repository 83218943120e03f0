#include "locate/given_file.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MAX_SCRIPT_LINE = 256 /* as in the kernel */
};

static const char *read_interpreter(struct process *process, const char *path)
{
	char line[MAX_SCRIPT_LINE + 1] = "";
	int fd = files_open(files_of(process), FILES_HOST, path);

	if (fd < 0)
		return NULL;
	ssize_t size = pread(fd, line, MAX_SCRIPT_LINE, 0);
	close(fd);
	if (size < 2 || memcmp(line, "#!", 2) != 0)
		return NULL;
	const char *name = line + 2 + strspn(line + 2, " \t");
	return arena_string(process->arena, name, strcspn(name, " \t\r\n"));
}

/* Libraries and debug files lie beside the program itself, and not beside a link to it. */
static const char *behind_link(struct arena *arena, const char *path)
{
	char resolved[PATH_MAX];
	struct stat link, file, target;

	/* /proc/PID/exe opens the right file even where its text names another, or none. */
	if (lstat(path, &link) != 0 || !S_ISLNK(link.st_mode) || !realpath(path, resolved) || stat(path, &file) != 0 ||
	    stat(resolved, &target) != 0 || file.st_dev != target.st_dev || file.st_ino != target.st_ino)
		return path;
	return arena_string(arena, resolved, sizeof resolved);
}

const struct given_file *given_file_of(struct process *process)
{
	struct search_state *state = search_state(process);
	const char *path = files_of(process)->executable;

	if (state->given)
		return state->given;
	struct given_file *given = state->given = arena_new(process->arena, struct given_file);
	if (!path)
		return given;
	given->image = search_open(process, (struct file_path){FILES_HOST, behind_link(process->arena, path)},
				   &given->failure);
	if (!given->image)
		given->interpreter = read_interpreter(process, path);
	if (given->interpreter)
		given->failure = NULL;
	return given;
}
