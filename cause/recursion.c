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

/* For people, who have no use for a build ID. */
static const char *name_to_show(struct arena *arena, const struct report_site *site)
{
	if (site->function || !site->module || !site->module->path)
		return recursion_name_of(arena, site);
	return arena_printf(arena, "%s+0x%" PRIx64, site->module->name, site->pc - site->module->start);
}

static struct recursion find(struct inquiry *inquiry, const struct report_frames *frames, bool scripted,
			     const char *(*name_of)(struct arena *arena, const struct report_site *site))
{
	struct tally *tallies = arena_array(inquiry->arena, inquiry->report->site_count, struct tally);
	struct recursion recursion = {0};
	size_t count = 0, merged = 0, most = 0;

	vec_each (frame, frames) {
		struct tally *tally = &tallies[frame->site->id];
		if ((scripted ? frame->scripted && frame->site->function : !frame->virtual) && !tally->calls++)
			tally->name = name_of(inquiry->arena, frame->site);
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

struct recursion recursion_find(struct inquiry *inquiry, const struct report_frames *frames)
{
	return find(inquiry, frames, false, recursion_name_of);
}

/* A script's frames often take no room on the machine's stack. Those that do not add to it did not fill it. */
static bool is_filled_by_script(const struct task *task)
{
	enum {
		MAX_FRAMES_PER_HOST = 64
	};
	size_t hosts = 0;
	uint32_t last = UINT32_MAX;

	vec_each (frame, &task->report.frames) {
		hosts += frame->scripted && frame->walked != last;
		last = frame->scripted ? frame->walked : last;
	}
	return hosts >= MIN_CALLS && hosts * MAX_FRAMES_PER_HOST >= task->stack.frames.count;
}

struct recursion recursion_to_show(struct inquiry *inquiry, const struct task *task)
{
	struct recursion recursion = {0};

	if (is_filled_by_script(task))
		recursion = find(inquiry, &task->report.frames, true, name_to_show);
	return recursion.names.count ? recursion : find(inquiry, &task->native, false, name_to_show);
}
