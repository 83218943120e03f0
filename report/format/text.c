/* The text format around the stacks: the cause above them, the modules and warnings below. */
#include "report/format/text.h"

#include <inttypes.h>

static void write_cause(const struct text *text)
{
	const struct report *report = text->report;
	struct writer *out = text->out;

	text_styled(text, TEXT_BOLD, report->process.name ? report->process.name : "The process");
	writer_text(out, " (");
	if (report->process.pid.known)
		writer_printf(out, "pid %" PRIu64 ", ", report->process.pid.value);
	writer_text(out, report->core.arch ? report->core.arch : "unknown architecture");
	writer_char(out, ')');
	if (report->crash.signal) {
		writer_text(out, " crashed with ");
		text_styled(text, TEXT_RED, report->crash.signal);
	}
	writer_text(out, ": ");
	text_styled(text, TEXT_BOLD, report->crash.summary);
	writer_char(out, '\n');

	if (report->crash.instruction) {
		writer_text(out, "Instruction: ");
		escape_text(out, report->crash.instruction);
		if (report->crash.access)
			writer_printf(out, "  (%s)", report->crash.access);
		writer_char(out, '\n');
	}
	text_deadlocks(text);
}

static void write_source(const struct text *text, const struct report_source *source)
{
	writer_char(text->out, '\n');
	text_styled(text, TEXT_GREEN, source->file);
	writer_char(text->out, '\n');
	for (size_t i = 0; i < source->lines.count; i++) {
		bool blamed = source->first_line + i == source->line;
		writer_printf(text->out, "%s %5zu  ", blamed ? ">" : " ", source->first_line + i);
		text_styled(text, blamed ? TEXT_BOLD : "", source->lines.at[i]);
		writer_char(text->out, '\n');
	}
}

static void write_detail(const struct text *text, const char *label, const char *value)
{
	if (!value)
		return;
	writer_printf(text->out, "      %-10s", label);
	escape_text(text->out, value);
	writer_char(text->out, '\n');
}

static void write_modules(const struct text *text)
{
	unsigned digits = 2 * text->report->core.word_size;

	writer_char(text->out, '\n');
	text_styled(text, TEXT_BOLD, "Modules");
	writer_char(text->out, '\n');
	vec_each (entry, &text->report->modules) {
		const struct report_module *module = *entry;
		writer_spaces(text->out, 2);
		writer_hex(text->out, module->start, digits);
		writer_char(text->out, '-');
		writer_hex(text->out, module->end, digits);
		writer_printf(text->out, "  %-10s  ", module->status);
		text_styled(text, TEXT_BOLD, module->path ? module->path : module->name);
		writer_char(text->out, '\n');
		write_detail(text, "build ID", module->build_id);
		if (module->file && module->path && strcmp(module->file, module->path) != 0)
			write_detail(text, "file", module->file);
		write_detail(text, "debug", module->debug_file);
		write_detail(text, "package", module->package);
	}
}

static void write_text(struct arena *arena, const struct report *report, const struct format_options *options,
		       struct writer *out)
{
	struct text text = {arena, report, out, options->color};

	write_cause(&text);
	if (report->crash.source)
		write_source(&text, report->crash.source);
	text_threads(&text);
	if (options->modules)
		write_modules(&text);
	if (report->warnings.count)
		writer_char(out, '\n');
	vec_each (warning, &report->warnings) {
		text_styled(&text, TEXT_YELLOW, "warning: ");
		escape_text(out, *warning);
		writer_char(out, '\n');
	}
}

const struct format format_text = {.name = "text", .can_fold = true, .write = write_text};
