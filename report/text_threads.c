/* The stacks of the text format. */
#include "report/text.h"

#include <inttypes.h>

enum {
	MAX_NAME_COLUMN = 40, /* a longer name pushes its own location along, and not everyone's */
	MAX_LISTED_RANGES = 8,
	REGISTERS_IN_A_LINE = 4,
};

static const char inlined_mark[] = " (inlined)";

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static size_t digits_of(uint64_t value, unsigned base)
{
	size_t digits = 1;

	while (value /= base)
		digits++;
	return digits;
}

static size_t name_width(const struct report_site *site)
{
	size_t width = site->inlined ? sizeof inlined_mark - 1 : 0;

	if (site->function)
		return width + strlen(site->function);
	return width +
	       (site->module ? strlen(site->module->name) + 3 + digits_of(site->pc - site->module->start, 16) : 2);
}

static void write_name(const struct text *text, const struct report_site *site)
{
	if (site->function) {
		text_styled(text, TEXT_BOLD, site->function);
	} else if (site->module) {
		escape_text(text->out, site->module->name);
		writer_char(text->out, '+');
		writer_hex(text->out, site->pc - site->module->start, 1);
	} else {
		writer_text(text->out, "??");
	}
	if (site->inlined)
		writer_text(text->out, inlined_mark);
}

/* The program's own frames go without their module's name. */
static bool shows_module(const struct report *report, const struct report_site *site)
{
	const char *path = site->module ? site->module->path : NULL;

	return site->function && site->module && !(path && path == report->process.executable);
}

static void write_site(const struct text *text, const struct report_site *site, size_t name_column)
{
	struct writer *out = text->out;
	size_t width = name_width(site);
	bool with_module = shows_module(text->report, site);

	text_style(text, TEXT_DIM);
	writer_hex(out, site->pc, 2 * text->report->core.word_size);
	text_style(text, "");
	writer_spaces(out, 2);
	write_name(text, site);
	if ((site->file || with_module) && width < name_column)
		writer_spaces(out, name_column - width);
	if (site->file) {
		writer_text(out, "  at ");
		text_styled(text, TEXT_GREEN, base_name(site->file));
		if (site->line) {
			writer_char(out, ':');
			writer_decimal(out, site->line);
		}
	}
	if (with_module) {
		writer_spaces(out, 2);
		text_styled(text, TEXT_DIM, site->module->name);
	}
}

static void write_variables(const struct text *text, const char *label, const struct report_variables *variables)
{
	vec_each (variable, variables) {
		writer_printf(text->out, "        %-6s", label);
		escape_text(text->out, variable->name);
		writer_text(text->out, " = ");
		escape_text(text->out, variable->value ? variable->value : "<optimized out>");
		writer_char(text->out, '\n');
	}
}

static void write_remark(const struct text *text, const char *style, const char *remark)
{
	writer_spaces(text->out, 2);
	text_styled(text, style, remark);
	writer_char(text->out, '\n');
}

static void write_frame(const struct text *text, const struct report_frame *frame, size_t index, size_t index_column,
			size_t name_column)
{
	struct writer *out = text->out;

	if (frame->after_gap)
		write_remark(text, TEXT_YELLOW, "... frames may be missing here");
	writer_text(out, "  #");
	writer_decimal(out, index);
	writer_spaces(out, 2 + index_column - digits_of(index, 10));
	write_site(text, frame->site, name_column);
	if (frame->trampoline)
		writer_text(out, "  [signal handler called]");
	if (frame->guessed || frame->virtual) {
		writer_spaces(out, 2);
		text_style(text, frame->guessed ? TEXT_YELLOW : TEXT_DIM);
		writer_printf(out, "[%s]", frame->method);
		text_style(text, "");
	}
	writer_char(out, '\n');
	if (frame->extra) {
		write_variables(text, "arg", &frame->extra->args);
		write_variables(text, "local", &frame->extra->locals);
	}
}

static void write_frames(const struct text *text, const struct report_thread *thread)
{
	struct report_counter counter = {.next = thread->skipped};
	size_t name_column = 0, last_index = 0;
	const struct report_extra *cycle = NULL;

	vec_each (frame, &thread->frames) {
		size_t width = name_width(frame->site);
		if (width > name_column && width <= MAX_NAME_COLUMN)
			name_column = width;
		last_index = report_count(&counter, frame);
	}
	size_t index_column = digits_of(last_index, 10);
	counter = (struct report_counter){.next = thread->skipped};
	vec_each (frame, &thread->frames) {
		if (frame->extra && frame->extra->repeat_count)
			cycle = frame->extra;
		write_frame(text, frame, report_count(&counter, frame), index_column, name_column);
		if (!cycle || counter.left_in_cycle)
			continue;
		const char *subject =
			cycle->repeat_length == 1
				? "the frame above repeats"
				: arena_printf(text->arena, "the %zu frames above repeat", cycle->repeat_length);
		write_remark(text, TEXT_DIM,
			     arena_printf(text->arena, "... %s %zu more times", subject, cycle->repeat_count - 1));
		cycle = NULL;
	}
}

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
	writer_char(text->out, '\n');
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
			writer_text(text->out, " (crashed)");
	}
	text_style(text, "");
	writer_char(text->out, '\n');
}

static void write_registers(const struct text *text, const struct report_thread *thread)
{
	for (size_t i = 0; i < thread->registers.count; i++) {
		writer_printf(text->out, "  %8s ", thread->registers.at[i].name);
		writer_hex(text->out, thread->registers.at[i].value, 2 * text->report->core.word_size);
		if ((i + 1) % REGISTERS_IN_A_LINE == 0 || i + 1 == thread->registers.count)
			writer_char(text->out, '\n');
	}
}

void text_threads(const struct text *text)
{
	vec_each (thread, &text->report->threads) {
		if (thread->follows_alike)
			continue;
		write_title(text, thread);
		if (thread->skipped)
			write_remark(text, TEXT_DIM, arena_printf(text->arena, "... %zu skipped", thread->skipped));
		write_frames(text, thread);
		if (!thread->complete)
			write_remark(text, TEXT_RED, arena_printf(text->arena, "stopped: %s", thread->end));
		write_registers(text, thread);
	}
}
