#include "locate/read_ahead.h"

#include "base/thread.h"

#include <stdatomic.h>

enum {
	REQUESTS_BEFORE_START = 16,
	MAX_MODULES = 8192
};

struct slot {
	uint64_t start; /* of the module */
	const char *path;
	atomic_bool claimed; /* by either thread */
	struct image *_Atomic image;
};

struct read_ahead {
	struct arena arena; /* the thread's */
	struct files files;
	pthread_t thread;
	atomic_bool stopping;
	VEC(struct slot) slots; /* by start */
};

static void open_files(void *data)
{
	struct read_ahead *self = data;

	vec_each (slot, &self->slots) {
		if (self->stopping)
			return;
		int fd =
			atomic_exchange(&slot->claimed, true) ? -1 : files_open(&self->files, FILES_TARGET, slot->path);
		if (fd >= 0)
			slot->image = image_from_file(&self->arena, fd, slot->path);
	}
}

/* If memory runs out, the other thread opens the rest. */
static void *run(void *data)
{
	arena_run(&((struct read_ahead *)data)->arena, open_files, data);
	return NULL;
}

static void stop(void *data)
{
	struct read_ahead *self = data;

	self->stopping = true;
	pthread_join(self->thread, NULL);
	arena_free(&self->arena);
}

static struct read_ahead *start(struct process *process)
{
	struct read_ahead *self = arena_new(process->arena, struct read_ahead);

	self->slots.at = arena_array(process->arena, process->modules.count, struct slot);
	vec_each (entry, &process->modules) {
		const struct module *module = *entry;
		if (module->status == MODULE_UNTRIED && module->path && self->slots.count < MAX_MODULES) {
			struct slot *slot = &self->slots.at[self->slots.count++];
			slot->start = module->start;
			slot->path = module->path;
		}
	}
	if (thread_start(&self->thread, run, self))
		arena_defer(process->arena, stop, self);
	return self;
}

struct image *read_ahead_take(struct process *process, const struct module *module)
{
	struct search_state *state = search_state(process);

	/* A callback serves one thread, and without NT_FILE the list of modules grows as their files are read. */
	if (files_of(process)->open || files_of(process)->sysroot || !process->lists_files)
		return NULL;
	if (++state->own_paths_tried == REQUESTS_BEFORE_START)
		state->read_ahead = start(process);
	size_t below = state->read_ahead ? vec_count_up_to(&state->read_ahead->slots, module->start) : 0;
	struct slot *slot = below ? &state->read_ahead->slots.at[below - 1] : NULL;
	if (!slot || slot->start != module->start)
		return NULL;
	slot->claimed = true;
	struct image *image = slot->image;
	if (image)
		image->arena = process->arena;
	return image;
}
