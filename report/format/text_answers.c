/* The values, mappings, environment and instructions that were asked for, as text. */
#include "report/format/text.h"

#include "report/answers.h"

#include <inttypes.h>

static void write_heading(const struct text *text, const char *heading, const struct report_site *site)
{
	writer_char(text->out, '\n');
	text_styled(text, TEXT_BOLD, heading);
	if (site && (site->function || site->module)) {
		writer_text(text->out, " in ");
		escape_text(text->out, site->function ?: site->module->name);
	}
	writer_char(text->out, '\n');
}

static void write_value(const struct text *text, const struct report_value *value)
{
	struct writer *out = text->out;

	writer_spaces(out, 2);
	text_styled(text, TEXT_BOLD, value->expression);
	if (value->error) {
		size_t column = 2;
		for (size_t i = 0; i < value->error_at; i++)
			column += (value->expression[i] & 0xc0) != 0x80;
		writer_char(out, '\n');
		writer_spaces(out, column);
		text_styled(text, TEXT_RED, "^ ");
		escape_text(out, value->error);
	} else {
		writer_text(out, " = ");
		escape_text(out, value->pretty);
		if (value->type) {
			const char *length = value->length.known ? arena_printf(text->arena, ", length %" PRIu64,
										value->length.value)
								 : "";
			text_styled(text, TEXT_DIM, arena_printf(text->arena, "  (%s%s)", value->type, length));
		}
	}
	writer_char(out, '\n');
}

static void write_instruction(const struct text *text, const struct report_instruction *instruction)
{
	writer_text(text->out, instruction->is_current ? "> " : "  ");
	writer_hex(text->out, instruction->address, 2 * text->report->core.word_size);
	writer_spaces(text->out, 2);
	text_styled(text, instruction->is_current ? TEXT_BOLD : "", instruction->text);
	if (instruction->target)
		text_styled(text, TEXT_GREEN, arena_printf(text->arena, " <%s>", instruction->target));
	writer_char(text->out, '\n');
}

void text_answers(const struct text *text)
{
	const struct report_answers *answers = text->report->answers;

	if (!answers)
		return;
	if (answers->values.count)
		write_heading(text, "Values", answers->scope);
	vec_each (value, &answers->values)
		write_value(text, value);
	if (answers->disassembly.count)
		write_heading(text, "Instructions", answers->disassembled);
	vec_each (instruction, &answers->disassembly)
		write_instruction(text, instruction);
}

static void write_mapping(const struct text *text, const struct report_mapping *mapping)
{
	const struct report_number *fault = &text->report->crash.address;
	unsigned digits = 2 * text->report->core.word_size;
	uint64_t size = mapping->end - mapping->start;
	struct writer *out = text->out;

	writer_text(out, fault->known && fault->value - mapping->start < size ? "> " : "  ");
	writer_hex(out, mapping->start, digits);
	writer_char(out, '-');
	writer_hex(out, mapping->end, digits);
	writer_printf(out, "  %s %9" PRIu64 " KiB  %-4s", mapping->permissions ?: "???", size >> 10,
		      mapping->dumped >= size ? "all"
		      : mapping->dumped       ? "part"
					      : "none");
	if (mapping->path || mapping->name) {
		writer_spaces(out, 2);
		escape_text(out, mapping->path ?: mapping->name);
	}
	if (mapping->path && mapping->file_offset)
		writer_printf(out, " +0x%" PRIx64, mapping->file_offset);
	writer_char(out, '\n');
}

void text_long_answers(const struct text *text)
{
	const struct report_answers *answers = text->report->answers;

	if (!answers)
		return;
	if (answers->has_maps)
		write_heading(text, "Mappings, and how much of each the core holds", NULL);
	vec_each (mapping, &answers->maps)
		write_mapping(text, mapping);
	if (answers->has_environment)
		write_heading(text, "Environment", NULL);
	vec_each (entry, &answers->environment) {
		writer_spaces(text->out, 2);
		escape_text(text->out, *entry);
		writer_char(text->out, '\n');
	}
}
