#include "report/format/text_folds.h"

#include "report/format/wording.h"

enum {
	MIN_FOLDED = 3,
	/* A run with one of these ends the process. Others, such as malloc's, may be where it went wrong. */
	ENDING_ROLES = ROLES_OF_MACHINERY & ~ROLE_MACHINERY,
};

static bool shows_more(const struct report_frame *frame)
{
	const struct report_extra *extra = frame->extra;

	return frame->after_gap || frame->guessed ||
	       (extra && (extra->repeat_count || extra->args.count || extra->locals.count));
}

static size_t lines_of(const struct report_frame *frame)
{
	return 1u + frame->after_gap + (frame->extra && frame->extra->repeat_count);
}

static void fold_machinery(struct arena *arena, const struct report_frame *frames, size_t count, struct folds *folds)
{
	for (size_t first = 0, end = 0; first < count; first = (size_t)max_u64(end, first + 1)) {
		unsigned roles = 0;
		for (end = first;
		     end < count && (frames[end].site->roles || frames[end].trampoline) && !shows_more(&frames[end]);
		     end++) {
			/* What a signal interrupted is where it went wrong. */
			if (end > first && frames[end - 1].trampoline &&
			    !(frames[end].site->roles & ROLES_OF_MACHINERY))
				break;
			roles |= frames[end].site->roles;
		}
		if (roles & ENDING_ROLES && end - first >= MIN_FOLDED)
			vec_push(arena, folds, (struct fold){first, end - first, true});
	}
}

/* Each frame or fold, with its lines. */
struct item {
	struct fold fold;
	size_t lines;
};

struct folds folds_plan(struct arena *arena, const struct report_thread *thread, size_t count, size_t most_lines)
{
	struct folds machinery = {0}, folds = {0};
	VEC(struct item) items = {0};
	size_t lines = 0, next = 0;

	fold_machinery(arena, thread->frames.at, count, &machinery);
	if (most_lines == SIZE_MAX)
		return machinery;
	for (size_t i = 0; i < count; i += vec_last(&items)->fold.count) {
		bool folded = next < machinery.count && machinery.at[next].first == i;
		vec_push(arena, &items,
			 folded ? (struct item){machinery.at[next++], 1}
				: (struct item){{i, 1, false}, lines_of(&thread->frames.at[i])});
		lines += vec_last(&items)->lines;
	}
	if (lines <= most_lines || !items.count)
		return machinery;
	/* Both ends matter most: where it went wrong, and what the origin called. */
	size_t head = 0, tail = items.count;
	for (lines = 1; head + 1 < tail;) {
		bool from_head = head <= items.count - tail;
		lines += items.at[from_head ? head : tail - 1].lines;
		if (lines > most_lines)
			break;
		head += from_head;
		tail -= !from_head;
	}
	size_t first = items.at[head].fold.first, end = tail < items.count ? items.at[tail].fold.first : count;
	for (size_t i = 0; i < items.count; i++)
		if (i == head)
			vec_push(arena, &folds, (struct fold){first, end - first, false});
		else if (items.at[i].fold.is_machinery && (i < head || i >= tail))
			vec_push(arena, &folds, items.at[i].fold);
	return folds;
}

const char *folds_describe(struct arena *arena, const struct report_thread *thread, const struct fold *fold)
{
	const struct report_frame *first = &thread->frames.at[fold->first], *outer = first + fold->count - 1;

	if (!fold->is_machinery)
		return "... more frames, which --no-fold shows";
	while (outer > first && (!outer->site->function || outer->trampoline))
		outer--;
	return arena_printf(arena, "... %zu frames that end the process, from %s%s", fold->count,
			    wording_name(arena, outer->site),
			    first[fold->count - 1].trampoline ? ", in a signal handler" : "");
}
