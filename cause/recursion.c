#include "cause/recursion.h"

#include <inttypes.h>

enum {
	MIN_CALLS = 4,
	SHARE_OF_MOST_CALLED = 16, /* a function counts with one call for so many of the most frequent one */
};

struct tally {
	const char *name;
	size_t calls;
};

const char *recursion_name_of(struct arena *arena, const struct report_site *site)
{
	const struct report_module *module = site->module;

	if (site->function)
		return site->function;
	if (!module || !module->path)
		return module ? module->name : "??";
	return arena_printf(arena, "%s+0x%" PRIx64, module->build_id ? module->build_id : module->name,
			    site->pc - module->start);
}

static int compare_tallies(const void *left, const void *right)
{
	return strcmp(((const struct tally *)left)->name, ((const struct tally *)right)->name);
}

struct recursion recursion_find(struct inquiry *inquiry, const struct report_frames *frames)
{
	struct tally *tallies = arena_array(inquiry->arena, inquiry->report->site_count, struct tally);
	struct recursion recursion = {0};
	size_t count = 0, merged = 0, most = 0;

	vec_each (frame, frames) {
		struct tally *tally = &tallies[frame->site->id];
		if (!frame->virtual && !tally->calls++)
			tally->name = recursion_name_of(inquiry->arena, frame->site);
	}
	for (size_t i = 0; i < inquiry->report->site_count; i++)
		if (tallies[i].calls)
			tallies[count++] = tallies[i];
	qsort(tallies, count, sizeof *tallies, compare_tallies);
	for (size_t i = 0; i < count; i++) {
		if (merged && compare_tallies(&tallies[merged - 1], &tallies[i]) == 0)
			tallies[merged - 1].calls += tallies[i].calls;
		else
			tallies[merged++] = tallies[i];
		most = (size_t)max_u64(most, tallies[merged - 1].calls);
	}
	for (size_t i = 0; i < merged; i++)
		if (tallies[i].calls >= max_u64(MIN_CALLS, most / SHARE_OF_MOST_CALLED))
			vec_push(inquiry->arena, &recursion.names, tallies[i].name);
	return recursion;
}
