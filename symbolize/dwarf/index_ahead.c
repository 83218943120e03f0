#include "symbolize/dwarf/index_ahead.h"

#include "base/thread.h"
#include "symbolize/dwarf/functions.h"
#include "symbolize/dwarf/unit.h"

enum {
	MIN_JOBS = 16
};

struct index_job {
	struct index_offer offer;
	struct debug_file *twin;
	uint64_t offset;
};

/* The same sections, and nothing that was read from them; NULL if reading would change them. */
static struct debug_file *twin_of(struct index_ahead *self, const struct debug_file *file)
{
	struct debug_file *last = self->jobs.count ? (*vec_last(&self->jobs))->twin : NULL;

	if (last && last->image == file->image)
		return last;
	for (enum debug_kind kind = 0; kind < DEBUG_KINDS; kind++)
		if (file->sections[kind].inflation)
			return NULL;
	struct debug_file *twin = arena_new(file->arena, struct debug_file);
	twin->arena = &self->scratch;
	twin->image = file->image;
	twin->budget = file->budget;
	memcpy(twin->sections, file->sections, sizeof twin->sections);
	return twin;
}

void index_ahead_add(struct index_ahead *self, struct debug_file *file, uint64_t offset)
{
	struct debug_file *twin = map_get(&file->offers, offset) ? NULL : twin_of(self, file);

	if (!twin)
		return;
	struct index_job *job = arena_new(file->arena, struct index_job);
	job->twin = twin;
	job->offset = offset;
	vec_push(file->arena, &self->jobs, job);
	map_put(file->arena, &file->offers, offset, &job->offer);
}

static void *keep(struct index_ahead *self, void *scratch, size_t size)
{
	void *kept = arena_copy(&self->arena, scratch, size);

	arena_release(&self->scratch, scratch);
	return kept;
}

/* Where there is damage the other thread does the work again, and so notices it. */
static void index_unit(struct index_ahead *self, struct index_job *job)
{
	struct unit *unit = job->offer.too_late ? NULL : unit_at(job->twin, job->offset, NULL);
	struct function_index index = {0};

	if (!unit)
		return;
	functions_index(unit, false, &index);
	job->offer.functions = index;
	job->offer.functions.ranges.at = keep(self, index.ranges.at, index.ranges.count * sizeof *index.ranges.at);
	job->offer.functions.landmarks.at =
		keep(self, index.landmarks.at, index.landmarks.count * sizeof *index.landmarks.at);
	job->offer.ready = !job->twin->damaged && job->twin->budget;
}

/* The jobs of a twin are together. */
static void index_units(void *data)
{
	struct index_ahead *self = data;

	self->scratch.escape = self->arena.escape;
	for (size_t i = self->jobs.count; i-- > 0 && !self->stopping;) {
		index_unit(self, self->jobs.at[i]);
		if (i && self->jobs.at[i - 1]->twin != self->jobs.at[i]->twin)
			arena_free(&self->scratch);
	}
}

/* If memory runs out, the other thread does the rest. */
static void *run(void *data)
{
	arena_run(&((struct index_ahead *)data)->arena, index_units, data);
	return NULL;
}

static void stop(void *data)
{
	struct index_ahead *self = data;

	self->stopping = true;
	pthread_join(self->thread, NULL);
	arena_free(&self->arena);
	arena_free(&self->scratch);
}

void index_ahead_start(struct index_ahead *self, struct arena *arena)
{
	if (self->jobs.count >= MIN_JOBS && thread_start(&self->thread, run, self))
		arena_defer(arena, stop, self);
}
