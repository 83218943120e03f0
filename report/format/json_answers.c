#include "report/format/json_answers.h"

#include "report/answers.h"

static void write_value(struct json *json, const struct report_value *value)
{
	json_open(json, NULL, '{');
	json_string(json, "expression", value->expression);
	json_string(json, "type", value->type);
	json_string(json, "pretty", value->pretty);
	json_number(json, "length", value->length);
	json_string(json, "error", value->error);
	if (value->error)
		json_number(json, "error_offset", report_known(value->error_at));
	json_close(json, '}');
}

static void write_mapping(struct json *json, const struct report_mapping *mapping)
{
	json_open(json, NULL, '{');
	json_address(json, "start", report_known(mapping->start));
	json_address(json, "end", report_known(mapping->end));
	json_string(json, "permissions", mapping->permissions);
	json_string(json, "path", mapping->path);
	json_address(json, "offset", (struct report_number){mapping->path != NULL, mapping->file_offset});
	json_string(json, "name", mapping->name);
	json_number(json, "dumped_bytes", report_known(mapping->dumped));
	json_close(json, '}');
}

static void write_instruction(struct json *json, const struct report_instruction *instruction)
{
	json_open(json, NULL, '{');
	json_address(json, "address", report_known(instruction->address));
	json_string(json, "bytes", instruction->bytes);
	json_string(json, "text", instruction->text);
	json_string(json, "target", instruction->target);
	json_bool(json, "current", instruction->is_current);
	json_close(json, '}');
}

void json_answers(struct json *json, const struct report_answers *answers)
{
	if (!answers)
		return;
	if (answers->values.count) {
		json_open(json, "values", '[');
		vec_each (value, &answers->values)
			write_value(json, value);
		json_close(json, ']');
	}
	if (answers->has_maps) {
		json_open(json, "maps", '[');
		vec_each (mapping, &answers->maps)
			write_mapping(json, mapping);
		json_close(json, ']');
	}
	if (answers->has_environment) {
		json_open(json, "environment", '[');
		vec_each (entry, &answers->environment)
			json_string(json, NULL, *entry);
		json_close(json, ']');
	}
	if (answers->has_disassembly) {
		json_open(json, "disassembly", '[');
		vec_each (instruction, &answers->disassembly)
			write_instruction(json, instruction);
		json_close(json, ']');
	}
}

void json_register_targets(struct json *json, const struct report_thread *thread)
{
	json_open(json, "register_targets", '{');
	vec_each (entry, &thread->registers)
		json_string_if_known(json, entry->name, entry->target);
	json_close(json, '}');
}
