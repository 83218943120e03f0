#include "report/build/fold.h"

enum {
	MIN_ROUNDS = 3,
	MIN_HIDDEN_FRAMES = 8, /* fewer are easier to read than the remark */
	MAX_CYCLE_LENGTH = 1024,
	MAX_CANDIDATES = 32,
};

struct cycle {
	size_t length, rounds;
};

static bool is_alike(const struct report_frame *a, const struct report_frame *b)
{
	return a->site == b->site && a->method == b->method && a->after_gap == b->after_gap;
}

/* For each frame, the distance to the next one at its site, or 0. Those are the lengths that a cycle can have. */
static uint32_t *distances_to_next(struct arena *arena, struct report_frame *frames, size_t count)
{
	uint32_t *distances = arena_resize(arena, NULL, count, sizeof *distances);
	struct map later = {0};

	for (size_t i = count; i-- > 0;) {
		const struct report_frame *next = map_get(&later, frames[i].site->id);
		distances[i] = next ? (uint32_t)(next - &frames[i]) : 0;
		map_put(arena, &later, frames[i].site->id, &frames[i]);
	}
	arena_release(arena, later.entries);
	return distances;
}

/* The cycle that begins with the first frame and hides the most. */
static struct cycle best_cycle(const struct report_frame *frames, const uint32_t *distances, size_t count)
{
	struct cycle best = {1, 1};
	size_t length = 0, most_hidden = MIN_HIDDEN_FRAMES - 1;

	for (unsigned tried = 0; tried < MAX_CANDIDATES && distances[length]; tried++) {
		length += distances[length];
		if (length > MAX_CYCLE_LENGTH || length + most_hidden >= count)
			break;
		size_t same = 0;
		while (length + same < count && is_alike(&frames[same], &frames[length + same]))
			same++;
		size_t hidden = same / length * length;
		if (hidden > most_hidden && 1 + hidden / length >= MIN_ROUNDS) {
			best = (struct cycle){length, 1 + hidden / length};
			most_hidden = hidden;
		}
	}
	return best;
}

void fold_cycles(struct builder *builder, struct report_thread *thread)
{
	struct report_frame *frames = thread->frames.at;
	size_t count = thread->frames.count, kept = 0;

	if (count <= MIN_HIDDEN_FRAMES)
		return;
	uint32_t *distances = distances_to_next(builder->arena, frames, count);
	for (size_t i = 0; i < count;) {
		struct cycle cycle = best_cycle(frames + i, distances + i, count - i);
		memmove(frames + kept, frames + i, cycle.length * sizeof *frames);
		if (cycle.rounds > 1) {
			struct report_extra *extra = report_extra_of(builder->arena, &frames[kept]);
			extra->repeat_length = cycle.length;
			extra->repeat_count = cycle.rounds;
		}
		kept += cycle.length;
		i += cycle.length * cycle.rounds;
	}
	thread->frames.count = kept;
	arena_release(builder->arena, distances);
}

static size_t rounds_of(const struct report_frame *frame)
{
	return frame->extra ? frame->extra->repeat_count : 0;
}

static bool has_same_stack(const struct report_thread *a, const struct report_thread *b)
{
	if (a->frames.count != b->frames.count || a->skipped != b->skipped || strcmp(a->end, b->end) != 0)
		return false;
	for (size_t i = 0; i < a->frames.count; i++)
		if (!is_alike(&a->frames.at[i], &b->frames.at[i]) ||
		    rounds_of(&a->frames.at[i]) != rounds_of(&b->frames.at[i]))
			return false;
	return true;
}

static uint64_t key_of_stack(const struct report_thread *thread)
{
	uint64_t key = map_key(thread->end, strlen(thread->end));

	vec_each (frame, &thread->frames)
		key = key * 1000003 + frame->site->id + (rounds_of(frame) << 16);
	return key;
}

void fold_threads(struct builder *builder)
{
	struct map latest = {0};

	vec_each (thread, &builder->report->threads) {
		if (thread->crashed)
			continue;
		uint64_t key = key_of_stack(thread);
		struct report_thread *earlier = map_get(&latest, key);
		if (earlier && has_same_stack(earlier, thread)) {
			earlier->next_alike = thread;
			thread->follows_alike = true;
		}
		map_put(builder->arena, &latest, key, thread);
	}
}
