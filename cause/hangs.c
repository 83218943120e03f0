#include "cause/hangs.h"

#include "base/text.h"
#include "cause/origin.h"

#include <inttypes.h>

enum {
	MAX_TOLD_WAITS = 3, /* of one cycle */
	MAX_NAMED_FUNCTIONS = 8,
};

/* Known by their addresses, since a runtime may give the same reasons in words of its own. */
static const char reason_deadlock[] = "deadlock", reason_abandoned[] = "abandoned-lock";

static const struct task *task_with(const struct tasks *tasks, int32_t tid)
{
	vec_each (task, tasks)
		if (task->report.tid == tid && task->deadlocked)
			return task;
	return NULL;
}

static const char *tell_wait(struct arena *arena, const struct task *task)
{
	struct wait wait = *task->report.waits_for;

	wait.owner_place = NULL;
	return wait_phrase(arena, &wait, task->report.tid);
}

static const char *tell_cycle(const struct inquiry *inquiry, const struct task *task, size_t length)
{
	struct arena *arena = inquiry->arena;
	const char *text = arena_printf(arena, "thread %" PRId32 " waits %s", task->report.tid, tell_wait(arena, task));

	if (length > MAX_TOLD_WAITS)
		return arena_printf(arena, "%s, and so on in a ring of %zu threads", text, length);
	for (size_t i = 1; i < length && (task = task_with(inquiry->tasks, task->report.waits_for->owner)); i++)
		text = arena_printf(arena, "%s, which waits %s", text, tell_wait(arena, task));
	return text;
}

static const struct task *first_abandoned(const struct tasks *tasks)
{
	vec_each (task, tasks)
		if (task->report.waits_for && task->report.waits_for->owner_exited && !task->report.waits_for->timed)
			return task;
	return NULL;
}

/* False if no thread is proven to wait for ever. */
static bool find_hang(const struct inquiry *inquiry, struct finding *finding)
{
	const struct report_deadlock *deadlock =
		inquiry->report->deadlocks.count ? inquiry->report->deadlocks.at : NULL;
	const struct task *task =
		deadlock ? task_with(inquiry->tasks, deadlock->tids.at[0]) : first_abandoned(inquiry->tasks);

	if (!task)
		return false;
	finding->reason = deadlock ? reason_deadlock : reason_abandoned;
	finding->details = tell_cycle(inquiry, task, deadlock ? deadlock->tids.count : 1);
	finding->origin = task->native.count ? origin_from(task, task->native.at, task->native.at) : NULL;
	return true;
}

static bool is_exit(const struct report_site *site)
{
	return site->function && ((site->roles & ROLE_SYSTEM && strcmp(site->function, "exit") == 0) ||
				  strcmp(site->function, "__run_exit_handlers") == 0);
}

static bool runs_exit_handlers(const struct task *task)
{
	vec_each (frame, &task->native)
		if (!frame->after_gap && is_exit(frame->site))
			return true;
	return false;
}

static bool find_exit_race(const struct inquiry *inquiry, const struct finding *so_far, struct finding *finding)
{
	bool has_exit = false;

	/* There are far fewer sites than frames. */
	vec_each (site, inquiry->sites)
		has_exit |= is_exit(*site);
	if (!has_exit)
		return false;
	vec_each (task, inquiry->tasks) {
		if (task == so_far->task || !runs_exit_handlers(task))
			continue;
		finding->details = arena_printf(inquiry->arena, "%s%sthread %" PRId32 " was running exit handlers",
						so_far->details ?: "", so_far->details ? "; " : "", task->report.tid);
		return true;
	}
	return false;
}

void hangs_explain(const struct inquiry *inquiry, struct findings *findings)
{
	struct finding so_far = findings_conclude(findings);
	struct finding finding = {.certainty = so_far.certainty, .specificity = so_far.specificity};
	bool interrupted = strcmp(so_far.kind, "snapshot") == 0 || strcmp(so_far.kind, "killed") == 0;

	if ((interrupted && !so_far.reason && find_hang(inquiry, &finding)) ||
	    find_exit_race(inquiry, &so_far, &finding))
		findings_add(findings, finding);
}

const char *hangs_summarize(const struct inquiry *inquiry, const struct finding *finding)
{
	struct arena *arena = inquiry->arena;
	const struct report_site *origin = finding->origin;
	const char *text = finding->reason == reason_deadlock ? "deadlock" : "hang";

	if (finding->reason != reason_deadlock && finding->reason != reason_abandoned)
		return NULL;
	if (origin && origin->function)
		text = arena_printf(arena, "%s in %s", text, origin->function);
	if (origin && origin->file && origin->line)
		text = arena_printf(arena, "%s at %s:%" PRIu32, text, text_base_name(origin->file), origin->line);
	size_t length = strlen(finding->what);
	return arena_printf(arena, "%s: %s (%.*s)", text, finding->details,
			    (int)(length - (length && finding->what[length - 1] == ',')), finding->what);
}

/* The first function by the alphabet behind `after` that a thread of the hang waits in, or NULL. */
static const char *next_function(const struct inquiry *inquiry, const char *after)
{
	const char *next = NULL;

	vec_each (task, inquiry->tasks) {
		const struct wait *wait = task->report.waits_for;
		bool hangs = inquiry->report->deadlocks.count ? task->deadlocked : wait && wait->owner_exited;
		const struct report_site *site =
			hangs && task->native.count ? origin_from(task, task->native.at, task->native.at) : NULL;
		if (site && site->function && strcmp(site->function, after) > 0 &&
		    (!next || strcmp(site->function, next) < 0))
			next = site->function;
	}
	return next;
}

const char *hangs_functions(const struct inquiry *inquiry)
{
	const char *reason = inquiry->report->crash.reason, *function = "", *text = NULL;

	if (reason != reason_deadlock && reason != reason_abandoned)
		return NULL;
	for (unsigned i = 0; i < MAX_NAMED_FUNCTIONS && (function = next_function(inquiry, function)); i++)
		text = text ? arena_printf(inquiry->arena, "%s\n%s", text, function) : function;
	return text;
}
