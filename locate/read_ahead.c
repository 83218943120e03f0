#include "locate/read_ahead.h"

#include "base/thread.h"
#include "process/mappings.h"
#include "process/memory.h"
#include "process/thread.h"

#include <stdatomic.h>

enum {
	REQUESTS_BEFORE_START = 16,
	MAX_MODULES = 8192,
	MANY_MAPPINGS = 512,
	TOP_SIZE = 2048,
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

static bool has_path(const struct mapping *mapping, const char *path)
{
	return mapping->path && strcmp(mapping->path, path) == 0;
}

/* It is told without the modules, which may not be known yet. The mapping is neither the first nor the last. */
static bool begins_library(const struct mapping *mapping)
{
	return mapping->path && !mapping->file_offset && !has_path(mapping - 1, mapping->path) &&
	       has_path(mapping + 1, mapping->path) &&
	       ((mapping->flags | mapping[1].flags) & PF_X || !mapping[1].flags_known);
}

static struct read_ahead *start(struct process *process)
{
	struct read_ahead *self = arena_new(process->arena, struct read_ahead);
	size_t room = (size_t)min_u64(process->memory.mappings.count / 2, MAX_MODULES);

	self->slots.at = arena_array(process->arena, room, struct slot);
	for (size_t i = 1; i + 1 < process->memory.mappings.count && self->slots.count < room; i++) {
		const struct mapping *mapping = &process->memory.mappings.at[i];
		if (begins_library(mapping) && (!mapping->module || mapping->module->status == MODULE_UNTRIED))
			self->slots.at[self->slots.count++] =
				(struct slot){.start = mapping->start, .path = mapping->path};
	}
	self->is_running = thread_start(&self->thread, run, self);
	if (self->is_running)
		arena_defer(process->arena, stop, self);
	return self;
}

/* A callback serves one thread, and without NT_FILE the list of modules grows as their files are read. */
static bool is_possible(struct process *process)
{
	return !files_of(process)->open && !files_of(process)->sysroot && process->lists_files;
}

/* How many files have code that the top of the first thread's stack points into. */
static size_t count_files_on_stack(struct process *process)
{
	struct map seen = {0};
	struct registers registers;
	uint8_t top[TOP_SIZE];
	uint64_t sp;

	if (!process->machine || !process->threads.count ||
	    !thread_registers(process, process->threads.at, false, &registers) ||
	    !registers_get(&registers, process->machine->sp, &sp))
		return 0;
	struct reader words =
		reader_of((struct bytes){top, memory_read_dumped(process, sp, top, sizeof top)}, process->encoding);
	while (reader_left(&words) >= process->encoding.word) {
		struct mapping *mapping = mapping_at(process, reader_word(&words));
		if (mapping && mapping->path && mapping->flags & PF_X)
			map_put(process->arena, &seen, mapping->start, mapping);
	}
	return seen.count;
}

void read_ahead_prepare(struct process *process)
{
	if (process->memory.mappings.count >= MANY_MAPPINGS && is_possible(process) &&
	    count_files_on_stack(process) >= REQUESTS_BEFORE_START)
		search_state(process)->read_ahead = start(process);
}

struct image *read_ahead_take(struct process *process, const struct module *module)
{
	struct search_state *state = search_state(process);

	if (!is_possible(process))
		return NULL;
	if (++state->own_paths_tried == REQUESTS_BEFORE_START && !state->read_ahead)
		state->read_ahead = start(process);
	size_t below = state->read_ahead ? vec_count_up_to(&state->read_ahead->slots, module->start) : 0;
	struct slot *slot = below ? &state->read_ahead->slots.at[below - 1] : NULL;
	if (!slot || slot->start != module->start || strcmp(slot->path, module->path) != 0)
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
