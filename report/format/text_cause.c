/* The first lines of the text format, and the source. */
#include "report/format/text.h"
#include "report/format/wording.h"

enum {
	MAX_DETAIL_LINES = 2,
	WRAPPING_LOSS = 12, /* what a line may leave unused where it is broken between words */
	GLANCE_LINES = 1,   /* of source, on each side of the origin's */
};

static void write_line(const struct text *text, const char *style, const char *line)
{
	text_styled(text, style, text->width ? fit_end(text->arena, line, text->width) : line);
	writer_char(text->out, '\n');
}

/* The text within the width, and with the place unless it has that. */
static const char *with_place(const struct text *text, const char *line, const char *place, size_t width)
{
	if (!place || (strstr(line, place) && fit_width(line) <= width))
		return fit_end(text->arena, line, width);
	line = fit_end(text->arena, line, width - (size_t)min_u64(width, fit_width(place) + strlen(" ()")));
	return strstr(line, place) ? line : arena_printf(text->arena, "%s (%s)", line, place);
}

/* Returns the details that had no room, or NULL. */
static const char *write_summary(const struct text *text, const char *label)
{
	const struct report_crash *crash = &text->report->crash;
	const char *summary = arena_printf(text->arena, "%s%s", label, crash->summary);
	const char *place = wording_place(text->arena, crash->origin),
		   *line = with_place(text, summary, place, SIZE_MAX);
	const char *colon = strstr(summary + strlen(label), ": "), *rest = NULL;

	if (text->width && fit_width(line) > text->width) {
		const char *head = colon ? arena_string(text->arena, summary, (size_t)(colon - summary)) : summary;
		head = fit_templates(text->arena, head);
		line = with_place(text, head, place, text->width);
		rest = colon ? colon + strlen(": ") : strstr(line, head) ? NULL : head;
	}
	write_line(text, TEXT_BOLD, line);
	return rest;
}

void text_cause(const struct text *text)
{
	const struct report *report = text->report;
	const struct report_crash *crash = &report->crash;
	const char *process = wording_process(text->arena, report), *command = report->process.command_line;
	const char *details = write_summary(text, "");

	write_line(text, "", command && *command ? arena_printf(text->arena, "%s: %s", process, command) : process);
	if (details) {
		escape_text(text->out, fit_end(text->arena, details, MAX_DETAIL_LINES * (text->width - WRAPPING_LOSS)));
		writer_char(text->out, '\n');
	}
	if (crash->instruction) {
		writer_text(text->out, "Instruction: ");
		escape_text(text->out, crash->instruction);
		if (crash->access)
			writer_printf(text->out, "  (%s)", crash->access);
		if (crash->operand)
			text_styled(text, "", arena_printf(text->arena, "  %s", crash->operand));
		writer_char(text->out, '\n');
	}
}

void text_cause_again(const struct text *text)
{
	writer_char(text->out, '\n');
	write_summary(text, "Cause: ");
}

static void write_source_lines(const struct text *text, const struct report_source *source, size_t indent, size_t reach)
{
	for (size_t i = 0; i < source->lines.count; i++) {
		size_t number = source->first_line + i;
		if (number + reach < source->line || number > source->line + reach)
			continue;
		const char *line =
			arena_printf(text->arena, "%*s%s %5zu  %s", (int)indent, "",
				     number == source->line && !indent ? ">" : " ", number, source->lines.at[i]);
		write_line(text, number == source->line ? TEXT_BOLD : indent ? TEXT_DIM : "", line);
	}
}

void text_source(const struct text *text)
{
	const struct report_source *source = text->report->crash.source;

	if (!source || !text->options->source)
		return;
	writer_char(text->out, '\n');
	text_styled(text, TEXT_GREEN, source->file);
	writer_char(text->out, '\n');
	write_source_lines(text, source, 0, source->lines.count);
}

void text_origin_source(const struct text *text)
{
	if (text->report->crash.source && !text->options->source)
		write_source_lines(text, text->report->crash.source, strlen("    "), GLANCE_LINES);
}
