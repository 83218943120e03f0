/* The text format around the stacks: the cause above them, the modules and warnings below. */
#include "report/format/text.h"

#include "report/format/wording.h"

enum {
	LONG_REPORT_FRAMES = 30 /* with more, the first line has left the screen */
};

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

void text_details(const struct text *text)
{
	text_long_answers(text);
	text_heap(text);
	if (text->options->modules)
		write_modules(text);
	text_answers(text);
}

static void write_text(struct arena *arena, const struct report *report, const struct format_options *options,
		       struct writer *out)
{
	struct text text = {.arena = arena,
			    .report = report,
			    .out = out,
			    .color = options->color,
			    .options = options,
			    .width = options->width,
			    .tally = arena_new(arena, struct text_tally)};

	if (text.width) {
		text.fitter = fit_open(arena, out, text.width);
		text.out = out = &text.fitter->in;
	}
	text.origin = wording_find_origin(report, &text.origin_thread);
	text_cause(&text);
	text_deadlocks(&text);
	text_source(&text);
	text_threads(&text);
	text_details(&text);
	if (report->warnings.count)
		writer_char(out, '\n');
	vec_each (warning, &report->warnings) {
		text_styled(&text, TEXT_YELLOW, "warning: ");
		escape_text(out, *warning);
		writer_char(out, '\n');
	}
	text_hints(&text, text.tally->nameless.at, text.tally->nameless.count);
	if (text.tally->frames > LONG_REPORT_FRAMES)
		text_cause_again(&text);
	if (text.fitter)
		writer_flush(out);
}

const struct format format_text = {.name = "text", .can_fold = true, .lacks_signature = true, .write = write_text};
