#include "cmd/slim_file.h"

#include "elf/image.h"
#include "report/build/slim_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct temporary {
	char *path; /* NULL once it has its final name */
	struct writer out;
};

static const char *volatile unfinished; /* the path of the temporary file, for on_stop() */

static bool is_same_file(const char *path, const struct stat *file)
{
	struct stat status;

	return path && stat(path, &status) == 0 && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

static bool is_input(struct process *process, const struct options *options, const struct stat *file)
{
	const char *path = strcmp(options->core, "-") == 0 ? "/dev/stdin" : options->core;
	struct stat folder;

	vec_each (module, &process->modules)
		if (((*module)->image && is_same_file((*module)->image->path, file)) ||
		    ((*module)->debug_image && is_same_file((*module)->debug_image->path, file)))
			return true;
	/* The operand may be an ABRT problem directory. */
	if (stat(dirname(arena_string(process->arena, options->slim, SIZE_MAX)), &folder) == 0 &&
	    is_same_file(path, &folder))
		return true;
	return is_same_file(path, file) || is_same_file(options->files.executable, file);
}

static bool check_target(struct process *process, const struct options *options, struct error *error)
{
	struct stat status;

	if (!process->machine)
		return error_set(error, "the core's machine is not supported, so its stacks cannot be picked out");
	if (process->source->is_scattered)
		return error_set(error, "a minidump is slim already, and holds too little for a core");
	if (strcmp(options->slim, "-") == 0)
		return error_set(error, "standard output carries the report; name a file for the slim core");
	if (lstat(options->slim, &status) != 0)
		return true;
	if (!S_ISREG(status.st_mode))
		return error_set(error, "not a regular file, so the slim core does not replace it");
	if (is_input(process, options, &status))
		return error_set(error, "the slim core would replace an input; name another file");
	return true;
}

/* Whatever was asked to be shown, the copy must serve every thread and frame. */
static const struct report *whole_report(struct process *process, const struct report *report,
					 struct build_options options, struct error *error)
{
	if (!options.tids.count && !options.crashed_thread && !options.skip && !options.max_frames &&
	    options.walk.methods == METHODS_ALL && !options.symbolize.names_only)
		return report;
	options.tids.count = options.skip = options.max_frames = 0;
	options.crashed_thread = options.symbolize.names_only = false;
	options.walk.methods = METHODS_ALL;
	return build_report(process, &options, error);
}

static void on_stop(int number)
{
	if (unfinished)
		unlink(unfinished);
	raise(number);
}

/* Makes the file, which a signal that ends the program then removes. */
static int create_temporary(char *path)
{
	static const int stops[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
	struct sigaction before;
	sigset_t blocked, usual;

	sigemptyset(&blocked);
	for (size_t i = 0; i < COUNT_OF(stops); i++) {
		sigaddset(&blocked, stops[i]);
		if (sigaction(stops[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(stops[i], &(struct sigaction){.sa_handler = on_stop, .sa_flags = (int)SA_RESETHAND},
				  NULL);
	}
	sigprocmask(SIG_BLOCK, &blocked, &usual);
	int fd = mkostemp(path, O_CLOEXEC);
	unfinished = fd < 0 ? NULL : path;
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return fd;
}

static void remove_temporary(void *data)
{
	const struct temporary *temporary = data;

	close(temporary->out.fd);
	if (temporary->path)
		unlink(temporary->path);
	unfinished = NULL;
}

static void put(void *out, const void *data, size_t size)
{
	writer_bytes(out, data, size);
}

bool slim_file_write(struct process *process, const struct report *report, const struct options *options,
		     struct error *error)
{
	if (!check_target(process, options, error))
		return false;
	report = whole_report(process, report, options->build, error);
	if (!report)
		return false;
	struct slim slim = slim_pages(process, report);

	struct temporary *temporary = arena_new(process->arena, struct temporary);
	temporary->path = arena_printf(process->arena, "%s/.corewalk-XXXXXX",
				       dirname(arena_string(process->arena, options->slim, SIZE_MAX)));
	writer_start(&temporary->out, create_temporary(temporary->path));
	if (temporary->out.fd < 0)
		return error_set(error, "%s", strerror(errno));
	arena_defer(process->arena, remove_temporary, temporary);

	slim_write(&slim, (struct slim_output){put, &temporary->out});
	if (!writer_flush(&temporary->out))
		return error_set(error, "%s", strerror(temporary->out.failure));
	if (fsync(temporary->out.fd) != 0 || rename(temporary->path, options->slim) != 0)
		return error_set(error, "%s", strerror(errno));
	unfinished = temporary->path = NULL;
	return true;
}
