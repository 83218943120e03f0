/* Which of the frames above the origin's stand for themselves, and which are one line together. */
#pragma once

#include "report/report.h"

struct fold {
	size_t first, count;
	bool is_machinery; /* otherwise they are left out only to bring the origin into sight */
};

struct folds {
	struct fold *at; /* in order */
	size_t count, room;
};

/* For the first `count` frames of the thread, which are to take no more than `most_lines`. */
struct folds folds_plan(struct arena *arena, const struct report_thread *thread, size_t count, size_t most_lines);

/* The line of a fold: "#0-6  abort, from __assert_fail (7 frames)" without its numbers. It is not escaped. */
const char *folds_describe(struct arena *arena, const struct report_thread *thread, const struct fold *fold);
