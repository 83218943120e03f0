/* The tasks of the JSON format. */
#include "base/map.h"
#include "report/format/json.h"
#include "report/format/json_waits.h"
#include "report/tasks.h"

enum {
	MANY = 16 /* members, for whom it pays to keep the text that they share */
};

static void write_creator(struct json *json, const struct report_site *site)
{
	if (!site) {
		json_string(json, "created_by", NULL);
		return;
	}
	json_open(json, "created_by", '{');
	json_string(json, "function", site->function);
	json_string(json, "file", site->file);
	json_number(json, "line", (struct report_number){site->line != 0, site->line});
	json_close(json, '}');
}

static void write_shared(struct json *json, const struct report_task_group *group, const struct kept_sites *sites)
{
	json_string(json, "state", group->state);
	write_creator(json, group->created_by);
	json_bool(json, "complete", group->stack->complete);
	json_string(json, "end", group->stack->end);
	if (group->stack->skipped)
		json_number(json, "skipped", report_known(group->stack->skipped));
	json_frames(json, group->stack, sites);
}

static void write_id(struct json *json, const struct report_task *task)
{
	json_key(json, "id");
	writer_char(json->out, '"');
	if (task->id_is_address)
		writer_hex(json->out, task->id, 1);
	else
		writer_decimal(json->out, task->id);
	writer_char(json->out, '"');
}

void json_tasks(struct json *json, struct arena *arena, const struct report_tasks *tasks,
		const struct kept_sites *sites)
{

	struct map pieces = {0}; /* by the address of a group */

	json_open(json, "tasks", '[');
	for (size_t i = 0; tasks && i < tasks->all.count; i++) {
		const struct report_task *task = &tasks->all.at[i];
		json_open(json, NULL, '{');
		json_string(json, "kind", task->group->kind);
		write_id(json, task);
		json_string(json, "name", task->name);
		json_number(json, "tid", (struct report_number){task->tid != 0, (uint32_t)task->tid});
		json_waits_for(json, task->waits_for);
		const struct writer_piece *piece = map_get(&pieces, (uintptr_t)task->group);
		uint64_t position = writer_position(json->out);
		if (piece) {
			writer_repeat(json->out, *piece);
		} else {
			write_shared(json, task->group, sites);
			struct writer_piece made = task->group->count > MANY ? writer_keep(json->out, arena, position)
									     : (struct writer_piece){0};
			if (made.text)
				map_put(arena, &pieces, (uintptr_t)task->group, arena_copy(arena, &made, sizeof made));
		}
		json_close(json, '}');
	}
	json_close(json, ']');
}
