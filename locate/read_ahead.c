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
	atomic_bool done;
	struct image *image; /* once it is done, or NULL */
};

struct read_ahead {
	struct arena arena; /* the thread's */
	struct files files;
	pthread_t thread;
	bool is_running;
	VEC(struct slot) slots; /* by start */
	atomic_size_t next;     /* all before it are claimed */
};

/* Either thread opens the first file that is not claimed. False if none is left. */
static bool open_next(struct read_ahead *self, struct arena *arena)
{
	for (size_t index; (index = self->next++) < self->slots.count;) {
		struct slot *slot = &self->slots.at[index];
		if (atomic_exchange(&slot->claimed, true))
			continue;
		int fd = files_open(&self->files, FILES_TARGET, slot->path);
		slot->image = fd < 0 ? NULL : image_from_file(arena, fd, slot->path);
		slot->done = true;
		return true;
	}
	return false;
}

static void open_files(void *data)
{
	struct read_ahead *self = data;

	while (open_next(self, &self->arena))
		;
}

/* If memory runs out, the other thread opens the rest. */
static void *run(void *data)
{
	arena_run(&((struct read_ahead *)data)->arena, open_files, data);
	return NULL;
}

static void join(struct read_ahead *self)
{
	self->next = self->slots.count;
	if (self->is_running)
		pthread_join(self->thread, NULL);
	self->is_running = false;
}

static void stop(void *data)
{
	struct read_ahead *self = data;

	join(self);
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
	self->is_running = thread_start(&self->thread, run, self);
	if (self->is_running)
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
	if (!atomic_exchange(&slot->claimed, true)) {
		slot->done = true;
		return NULL;
	}
	/* Frames often come in the order of the modules. Then this thread catches up, and shares the work. */
	while (!slot->done && state->read_ahead->is_running)
		if (!open_next(state->read_ahead, process->arena))
			join(state->read_ahead);
	struct image *image = slot->image;
	if (image)
		image->arena = process->arena;
	return image;
}
