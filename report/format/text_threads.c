/* The stacks of the text format. */
#include "report/format/text.h"

#include <inttypes.h>

enum {
	MAX_NAME_COLUMN = 40, /* a longer name pushes its own location along, and not everyone's */
	MAX_LISTED_RANGES = 8,
	REGISTERS_IN_A_LINE = 4,
};

/* What is worked out once for a site, however many frames stand there. */
struct site_text {
	struct writer_piece head, tail; /* the address and the name; the file, the line and the module */
	size_t name_width;
	bool measured, has_tail;
};

/* Where the parts of a thread's lines begin. */
struct columns {
	size_t index, name;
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

static void write_head(const struct text *text, const struct report_site *site)
{
	text_style(text, TEXT_DIM);
	if (site->pc || !site->language)
		writer_hex(text->out, site->pc, 2 * text->report->core.word_size);
	text_style(text, "");
	writer_spaces(text->out, 2);
	write_name(text, site);
}

static void write_tail(const struct text *text, const struct report_site *site)
{
	if (site->file) {
		writer_text(text->out, "  at ");
		text_styled(text, TEXT_GREEN, base_name(site->file));
		if (site->line) {
			writer_char(text->out, ':');
			writer_decimal(text->out, site->line);
		}
	}
	if (shows_module(text->report, site)) {
		writer_spaces(text->out, 2);
		text_styled(text, TEXT_DIM, site->module->name);
	}
}

static inline void write_kept(const struct text *text, const struct report_site *site, struct writer_piece *piece,
			      void (*write)(const struct text *, const struct report_site *))
{
	uint64_t position = writer_position(text->out);

	if (writer_repeat(text->out, *piece))
		return;
	write(text, site);
	*piece = writer_keep(text->out, text->arena, position);
}

static void write_site(const struct text *text, const struct report_site *site, struct site_text *kept,
		       size_t name_column)
{
	write_kept(text, site, &kept->head, write_head);
	if (!kept->has_tail)
		return;
	if (kept->name_width < name_column)
		writer_spaces(text->out, name_column - kept->name_width);
	write_kept(text, site, &kept->tail, write_tail);
}

static void write_variables(const struct text *text, const char *label, const struct report_variables *variables)
{
	vec_each (variable, variables) {
		writer_printf(text->out, "        %-6s", label);
		escape_text(text->out, variable->name);
		writer_text(text->out, " = ");
		escape_text(text->out, variable->pretty ?: variable->value ?: "<optimized out>");
		writer_char(text->out, '\n');
	}
}

static void write_remark(const struct text *text, const char *style, const char *remark)
{
	writer_spaces(text->out, 2);
	text_styled(text, style, remark);
	writer_char(text->out, '\n');
}

static void write_frame(const struct text *text, const struct report_frame *frame, size_t index, struct columns columns,
			struct site_text *kept)
{
	struct writer *out = text->out;

	if (frame->after_gap)
		write_remark(text, TEXT_YELLOW, "... frames may be missing here");
	writer_text(out, "  #");
	uint64_t position = writer_position(out);
	writer_decimal(out, index);
	writer_spaces(out, 2 + columns.index - (size_t)(writer_position(out) - position));
	write_site(text, frame->site, kept, columns.name);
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

static struct columns measure(const struct text *text, const struct report_thread *thread, struct site_text *sites)
{
	struct report_counter counter = {.next = thread->skipped};
	size_t name_column = 0, last_index = 0;

	vec_each (frame, &thread->frames) {
		struct site_text *kept = &sites[frame->site->id];
		if (!kept->measured)
			*kept = (struct site_text){.name_width = name_width(frame->site),
						   .measured = true,
						   .has_tail = frame->site->file ||
							       shows_module(text->report, frame->site)};
		if (kept->name_width > name_column && kept->name_width <= MAX_NAME_COLUMN)
			name_column = kept->name_width;
		last_index = report_count(&counter, frame);
	}
	return (struct columns){digits_of(last_index, 10), name_column};
}

static void write_frames(const struct text *text, const struct report_thread *thread, struct site_text *sites)
{
	struct report_counter counter = {.next = thread->skipped};
	struct columns columns = measure(text, thread, sites);
	const struct report_extra *cycle = NULL;

	vec_each (frame, &thread->frames) {
		if (frame->extra && frame->extra->repeat_count)
			cycle = frame->extra;
		write_frame(text, frame, report_count(&counter, frame), columns, &sites[frame->site->id]);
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

void text_stack(const struct text *text, const struct report_thread *thread, struct site_text *sites)
{
	if (thread->skipped)
		write_remark(text, TEXT_DIM, arena_printf(text->arena, "... %zu skipped", thread->skipped));
	write_frames(text, thread, sites);
	if (!thread->complete)
		write_remark(text, TEXT_RED, arena_printf(text->arena, "stopped: %s", thread->end));
}

void text_threads(const struct text *text)
{
	struct site_text *sites = arena_array(text->arena, text->report->site_count, struct site_text);

	vec_each (thread, &text->report->threads) {
		if (thread->follows_alike)
			continue;
		write_title(text, thread);
		text_waits(text, thread);
		text_stack(text, thread, sites);
		write_registers(text, thread);
	}
	text_tasks(text, sites);
}
