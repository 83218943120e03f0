/* The tasks of the text format: each group once, and those in the program's own code first. */
#include "report/format/text.h"
#include "report/format/wording.h"
#include "report/tasks.h"
#include "report/wait.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	MAX_LISTED_WAITS = 3,
	MAX_LISTED = 6, /* names, or ranges of IDs, in a group's title */
};

/* "Goroutine", "Virtual threads", "Asyncio tasks". */
static void write_kind(const struct text *text, const char *kind, bool several)
{
	size_t length = strlen(kind);

	for (size_t i = 0; i < length; i++)
		writer_char(text->out, (char)(kind[i] == '-' ? ' ' : i ? kind[i] : toupper(kind[i])));
	/* A library's name, not a noun. */
	if (length > 2 && strcmp(kind + length - 2, "io") == 0)
		writer_text(text->out, " task");
	writer_text(text->out, several ? "s " : " ");
}

static void write_id(const struct text *text, const struct report_task *task)
{
	if (!task->id_is_address)
		writer_decimal(text->out, task->id);
	else if (!task->name)
		writer_hex(text->out, task->id, 1);
	if (task->name && *task->name) {
		writer_text(text->out, task->id_is_address ? "" : " ");
		escape_text(text->out, task->name);
	}
}

/* Lists `count` members from `task` on, with consecutive IDs as ranges. */
static void write_members(const struct text *text, const struct report_task *task, size_t count)
{
	const struct report_task *all = text->report->tasks->all.at;

	for (size_t listed = 0; count && listed < MAX_LISTED; listed++, count--, task = &all[task->next]) {
		const struct report_task *first = task;
		for (; count > 1 && !task->name && !all[task->next].name && all[task->next].id == task->id + 1; count--)
			task = &all[task->next];
		writer_text(text->out, listed ? ", " : "");
		write_id(text, first);
		if (task != first)
			writer_printf(text->out, "-%" PRIu64, task->id);
	}
	writer_text(text->out, count ? ", ..." : "");
}

static void write_creator(const struct text *text, const struct report_site *site)
{
	writer_text(text->out, "  created by ");
	text_styled(text, TEXT_BOLD, site->function ?: "??");
	if (site->file) {
		writer_text(text->out, " at ");
		text_styled(text, TEXT_GREEN, wording_place(text->arena, site));
	}
	writer_char(text->out, '\n');
}

/* Those that wait for the same thing share one struct wait. */
static void write_waits(const struct text *text, const struct report_task *task, size_t count)
{
	struct queue {
		const struct wait *wait;
		size_t count;
	} queues[MAX_LISTED_WAITS];
	size_t used = 0, unlisted = 0;

	for (size_t left = count; left; left--, task = &text->report->tasks->all.at[task->next]) {
		size_t i = 0;
		if (!task->waits_for)
			continue;
		while (i < used && queues[i].wait != task->waits_for)
			i++;
		if (i == used && used < MAX_LISTED_WAITS)
			queues[used++] = (struct queue){task->waits_for, 0};
		*(i < used ? &queues[i].count : &unlisted) += 1;
	}
	for (const struct queue *queue = queues; queue < queues + used; queue++) {
		if (count > 1)
			writer_printf(text->out, "  %zu %s ", queue->count, queue->count > 1 ? "wait" : "waits");
		else
			writer_text(text->out, "  waits ");
		text_styled(text, TEXT_YELLOW, wait_phrase(text->arena, queue->wait, 0));
		writer_char(text->out, '\n');
	}
	if (unlisted)
		writer_printf(text->out, "  ... and %zu more, which --no-fold shows\n", unlisted);
}

static void write_tasks(const struct text *text, const struct report_task *first, size_t count, struct site_text *sites)
{
	const struct report_task_group *group = first->group;

	writer_char(text->out, '\n');
	text_style(text, TEXT_BOLD);
	write_kind(text, group->kind, count > 1);
	write_members(text, first, count);
	if (count > 1)
		writer_printf(text->out, " (%zu with the same stack)", count);
	text_style(text, "");
	if (group->state) {
		writer_text(text->out, ": ");
		escape_text(text->out, group->state);
	}
	if (first->tid && count == 1)
		writer_printf(text->out, ", on thread %" PRId32 "%s", first->tid, group->on_thread ? " above" : "");
	writer_char(text->out, '\n');
	write_waits(text, first, count);
	if (!group->on_thread || !first->tid || count > 1)
		text_stack(text, group->stack, sites);
	if (group->created_by)
		write_creator(text, group->created_by);
}

static void write_group(const struct text *text, const struct report_task_group *group, struct site_text *sites)
{
	const struct report_tasks *tasks = text->report->tasks;
	const struct report_task *task = &tasks->all.at[group->first];
	size_t together = tasks->folded ? group->count : 1;

	for (size_t done = 0; done < group->count; done += together, task = &tasks->all.at[task->next])
		write_tasks(text, task, together, sites);
}

void text_tasks(const struct text *text, struct site_text *sites)
{
	const struct report_tasks *tasks = text->report->tasks;

	for (int own = 1; tasks && own >= 0; own--)
		vec_each (group, &tasks->groups)
			if ((*group)->programs_own == own)
				write_group(text, *group, sites);
}
