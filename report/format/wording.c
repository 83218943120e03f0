#include "report/format/wording.h"

#include "report/format/text_fit.h"

#include <inttypes.h>

const char *wording_place(struct arena *arena, const struct report_site *site)
{
	if (!site || !site->file)
		return NULL;
	return site->line ? arena_printf(arena, "%s:%" PRIu32, fit_file(site->file), site->line) : fit_file(site->file);
}

const char *wording_name(struct arena *arena, const struct report_site *site)
{
	if (site->function || !site->module)
		return site->function ?: "??";
	return arena_printf(arena, "%s+0x%" PRIx64, site->module->name, site->pc - site->module->start);
}

const char *wording_process(struct arena *arena, const struct report *report)
{
	const struct report_crash *crash = &report->crash;
	const char *pid =
		report->process.pid.known ? arena_printf(arena, "pid %" PRIu64 ", ", report->process.pid.value) : "";
	const char *text = arena_printf(arena, "%s (%s%s)", report->process.name ?: "The process", pid,
					report->core.arch ?: "unknown architecture");

	if (!crash->signal)
		return text;
	bool killed = crash->kind && strcmp(crash->kind, "killed") == 0;
	return arena_printf(arena, "%s %s %s", text, killed ? "was killed by" : "crashed with", crash->signal);
}

static bool is_same_text(const char *left, const char *right)
{
	return left && right ? strcmp(left, right) == 0 : left == right;
}

/* A runtime may give the origin a site of its own. */
static bool is_origin(const struct report_site *site, const struct report_site *origin)
{
	return site == origin || (origin->line && site->line == origin->line && site->file && origin->file &&
				  is_same_text(fit_file(site->file), fit_file(origin->file)) &&
				  (!origin->function || is_same_text(site->function, origin->function)));
}

const struct report_frame *wording_find_origin(const struct report *report, const struct report_thread **thread)
{
	*thread = NULL;
	if (!report->crash.origin)
		return NULL;
	vec_each (candidate, &report->threads) {
		vec_each (frame, &candidate->frames) {
			if (is_origin(frame->site, report->crash.origin)) {
				*thread = candidate;
				return frame;
			}
		}
	}
	return NULL;
}

static bool is_programs_own(const struct report_frame *frame)
{
	return !frame->site->roles && (frame->site->function || frame->site->file);
}

const struct report_frame *wording_own_frame(const struct report_thread *thread)
{
	const struct report_frame *native = NULL;

	vec_each (frame, &thread->frames) {
		if (frame->scripted && is_programs_own(frame))
			return frame;
		native = native ?: is_programs_own(frame) ? frame : NULL;
	}
	return native;
}
