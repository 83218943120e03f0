#include "test/soak/sample.h"

#include "base/thread.h"
#include "elf/image.h"
#include "test/soak/watch.h"
#include "test/support/json_syntax.h"
#include "test/support/whole_run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static const char system_debug[] = "/usr/lib/debug";
static struct sample_file *last_opened;

static struct sample_file *add_file(struct sample *sample, const char *path)
{
	int fd = files_open_regular(NULL, path);

	if (fd < 0)
		return NULL;
	struct sample_file *file = arena_new(sample->arena, struct sample_file);
	file->path = arena_printf(sample->arena, "%s", path);
	file->fd = fd;
	arena_defer_close(sample->arena, fd);
	fstat(fd, &file->status);
	file->size = (size_t)file->status.st_size;
	file->data = mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
	if (file->data == MAP_FAILED)
		return NULL;
	arena_defer_unmap(sample->arena, file->data, file->size);
	vec_push(sample->arena, &sample->files, file);
	return file;
}

static struct sample_file *file_named(struct sample *sample, const char *path)
{
	vec_each (file, &sample->files)
		if (strcmp((*file)->path, path) == 0)
			return *file;
	if (sample->sealed || (!sample->system_debug && strncmp(path, system_debug, strlen(system_debug)) == 0))
		return NULL;
	return add_file(sample, path);
}

static int open_file(void *context, enum files_origin origin, const char *path)
{
	struct sample_file *file = file_named(context, path);

	(void)origin;
	errno = ENOENT;
	if (!file)
		return -1;
	last_opened = file;
	lseek(file->fd, 0, SEEK_SET);
	return dup(file->fd);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap dictates these names */
__typeof__(image_from_file) __wrap_image_from_file, __real_image_from_file;
__typeof__(thread_start) __wrap_thread_start;

struct image *__wrap_image_from_file(struct arena *arena, int fd, const char *path)
{
	struct sample_file *file = last_opened;
	struct stat status;

	if (!file || fstat(fd, &status) != 0 || status.st_ino != file->status.st_ino)
		return __real_image_from_file(arena, fd, path);
	close(fd);
	watch_file(file);
	struct image *image = image_from_bytes(arena, (struct bytes){file->data, file->size}, path);
	/* Without a stamp, libelf gets a copy of these bytes in place of the file. */
	if (image && !file->damaged)
		image->stamp = (struct image_stamp){status.st_ino, file->size, (uint64_t)status.st_ctim.tv_sec,
						    (uint64_t)status.st_ctim.tv_nsec};
	return image;
}

bool __wrap_thread_start(pthread_t *thread, void *(*run)(void *), void *data)
{
	(void)thread, (void)run, (void)data;
	return false;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void check_json(void *context, struct bytes document)
{
	static const char no_signature[] = "\"signature\":null";
	struct sample *sample = context;

	if (!sample->sealed && memmem(document.data, document.size, no_signature, strlen(no_signature)))
		sample->flaw = "no signature";
	if (json_syntax_is_valid(document))
		return;
	sample->flaw = "invalid JSON";
	fwrite(document.data, 1, document.size, stderr);
}

static int first_free_descriptor(void)
{
	int fd = dup(STDERR_FILENO);

	close(fd);
	return fd;
}

bool sample_run(struct sample *sample, unsigned variant)
{
	const struct sample_file *core = sample->files.at[0];
	int free_descriptor = first_free_descriptor();
	struct whole_run run = {.core = {core->data, core->size},
				.arguments = sample->arguments.at,
				.open = open_file,
				.on_read = sample->sealed ? NULL : watch_core_read,
				.on_json = check_json,
				.context = sample,
				.variant = variant};

	sample->flaw = NULL;
	if (!whole_run(&run))
		sample->flaw = "out of memory";
	if (sample->sealed && first_free_descriptor() != free_descriptor)
		sample->flaw = "a descriptor was left open";
	return run.reported;
}

static void read_arguments(struct sample *sample, const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t room = 0;

	while (file && getline(&line, &room, file) > 0) {
		sample->system_debug |= strstr(line, system_debug) != NULL;
		if (*line != '\n')
			vec_push(sample->arena, &sample->arguments,
				 arena_string(sample->arena, line, strcspn(line, "\n")));
	}
	vec_push(sample->arena, &sample->arguments, NULL);
	free(line);
	if (file)
		fclose(file);
}

struct sample *sample_open(struct arena *arena, const char *folder)
{
	struct sample *sample = arena_new(arena, struct sample);

	sample->arena = arena;
	read_arguments(sample, arena_printf(arena, "%s/arguments", folder));
	if (!add_file(sample, arena_printf(arena, "%s/core", folder)))
		return NULL;
	sample->files.at[0]->path = "core";
	watch_start(sample);
	bool reported = sample_run(sample, 0);
	watch_stop();
	sample->sealed = true;
	return reported && !sample->flaw ? sample : NULL;
}
