/* The threads of the text format. */
#include "report/format/text.h"

#include "report/format/wording.h"

#include <inttypes.h>

enum {
	MAX_LISTED_RANGES = 8,
	MAX_IDLE_NAME_WIDTH = 48,
	REGISTERS_IN_A_LINE = 4,
};

/* Lists the IDs of a group, with consecutive ones as ranges. */
static void write_group_title(const struct text *text, const struct report_thread *thread)
{
	size_t count = 0, ranges = 0;

	writer_text(text->out, "Threads ");
	for (; thread; thread = thread->next_alike, count++, ranges++) {
		int32_t first = thread->tid;
		for (; thread->next_alike && thread->next_alike->tid == (int64_t)thread->tid + 1; count++)
			thread = thread->next_alike;
		if (ranges == MAX_LISTED_RANGES)
			writer_text(text->out, ", ...");
		if (ranges >= MAX_LISTED_RANGES)
			continue;
		writer_printf(text->out, "%s%" PRId32, ranges ? ", " : "", first);
		if (thread->tid != first)
			writer_printf(text->out, "-%" PRId32, thread->tid);
	}
	writer_printf(text->out, " (%zu with the same stack)", count);
}

static void write_title(const struct text *text, const struct report_thread *thread)
{
	text_style(text, thread->crashed ? TEXT_RED : TEXT_BOLD);
	if (thread->next_alike) {
		write_group_title(text, thread);
	} else {
		writer_text(text->out, "Thread ");
		writer_decimal(text->out, (uint32_t)thread->tid);
		if (thread->name) {
			writer_char(text->out, ' ');
			escape_text(text->out, thread->name);
		}
		if (thread->crashed)
			writer_text(text->out, strcmp(text->report->crash.kind, "killed") == 0 ? " (took the signal)"
											       : " (crashed)");
		if (thread->holds && text->report->threads.count > 1)
			writer_text(text->out, ", which holds the GIL");
	}
	text_style(text, "");
}

static void write_registers(const struct text *text, const struct report_thread *thread)
{
	for (size_t i = 0; i < thread->registers.count; i++) {
		writer_printf(text->out, "  %8s ", thread->registers.at[i].name);
		writer_hex(text->out, thread->registers.at[i].value, 2 * text->report->core.word_size);
		if ((i + 1) % REGISTERS_IN_A_LINE == 0 || i + 1 == thread->registers.count)
			writer_char(text->out, '\n');
	}
	vec_each (entry, &thread->registers) {
		if (!entry->target)
			continue;
		writer_printf(text->out, "  %8s -> ", entry->name);
		escape_text(text->out, entry->target);
		writer_char(text->out, '\n');
	}
}

/* It sleeps, and for nothing that another thread holds. In a process that hangs, where it sleeps is the question. */
static bool is_idle(const struct text *text, const struct report_thread *thread)
{
	const struct report_crash *crash = &text->report->crash;

	if (text->options->unfolded || thread->crashed || thread == text->origin_thread || !thread->complete ||
	    thread->registers.count || !thread->frames.count ||
	    (thread->frames.at->extra &&
	     (thread->frames.at->extra->has_args || thread->frames.at->extra->has_locals)) ||
	    text->report->threads.count == 1)
		return false;
	for (const struct report_thread *alike = thread; alike; alike = alike->next_alike)
		if (!alike->syscall || (alike->waits_for && (alike->waits_for->owner || alike->waits_for->remark)))
			return false;
	bool hangs = !crash->signal || strcmp(crash->kind, "killed") == 0 || text->report->deadlocks.count;
	return !hangs || !wording_own_frame(thread);
}

static void write_idle(const struct text *text, const struct report_thread *thread)
{
	const struct report_frame *frame = wording_own_frame(thread);
	const char *place = frame ? wording_place(text->arena, frame->site) : NULL;
	const char *line = arena_printf(text->arena, ": idle in %s", thread->syscall->name ?: "a system call");

	if (frame)
		line = arena_printf(text->arena, "%s, from %s%s%s", line,
				    fit_name(text->arena, wording_name(text->arena, frame->site), MAX_IDLE_NAME_WIDTH),
				    place ? " at " : "", place ?: "");
	write_title(text, thread);
	escape_text(text->out, line);
	writer_char(text->out, '\n');
	text->tally->frames++;
}

static void write_thread(const struct text *text, const struct report_thread *thread, struct site_text *sites)
{
	writer_char(text->out, '\n');
	write_title(text, thread);
	writer_char(text->out, '\n');
	text_waits(text, thread);
	text_stack(text, thread, sites);
	write_registers(text, thread);
}

/* For an origin that no thread has a frame of. */
static void write_origin(const struct text *text, const struct report_site *origin)
{
	const char *place = wording_place(text->arena, origin);

	writer_char(text->out, '\n');
	text_styled(text, TEXT_RED, ">");
	text_styled(text, TEXT_BOLD, arena_printf(text->arena, " %s", origin->function ?: "The origin is"));
	writer_text(text->out, place ? " at " : "");
	text_styled(text, TEXT_GREEN, place ?: "");
	writer_char(text->out, '\n');
	text_origin_source(text);
}

void text_threads(const struct text *text)
{
	struct site_text *sites = text_sites_open(text);
	const char *separator = "\n";

	if (text->origin_thread)
		write_thread(text, text->origin_thread, sites);
	else if (text->report->crash.origin && text->width)
		write_origin(text, text->report->crash.origin);
	vec_each (thread, &text->report->threads)
		if (!thread->follows_alike && thread != text->origin_thread && !is_idle(text, thread))
			write_thread(text, thread, sites);
	vec_each (thread, &text->report->threads) {
		if (thread->follows_alike || !is_idle(text, thread))
			continue;
		writer_text(text->out, separator);
		write_idle(text, thread);
		separator = "";
	}
	text_tasks(text, sites);
}
