/* Who waits for whom, in the text format. */
#include "base/map.h"
#include "report/format/text.h"

#include <inttypes.h>

enum {
	MAX_LISTED = 8 /* waits of one group, and threads of one deadlock */
};

static void write_phrase(const struct text *text, const struct wait *wait, int32_t waiter)
{
	text_styled(text, wait->deadlocked || wait->owner_exited ? TEXT_RED : TEXT_YELLOW,
		    wait_phrase(text->arena, wait, waiter));
	writer_char(text->out, '\n');
}

static void write_syscall(const struct text *text, const struct report_syscall *call)
{
	writer_text(text->out, "  in the system call ");
	if (call->name)
		writer_text(text->out, call->name);
	else
		writer_decimal(text->out, call->number);
	writer_char(text->out, '(');
	for (unsigned i = 0; i < call->count; i++) {
		writer_text(text->out, i ? ", " : "");
		if (!(call->known >> i & 1))
			writer_char(text->out, '?');
		else if (call->args[i] <= UINT16_MAX)
			writer_decimal(text->out, call->args[i]);
		else
			writer_hex(text->out, call->args[i], 1);
	}
	writer_text(text->out, ")\n");
}

/* The threads of a group that wait for one thing. */
struct queue {
	const struct report_thread *first;
	size_t count;
};

static bool is_same_wait(const struct wait *a, const struct wait *b)
{
	return a->address == b->address && a->owner == b->owner && strcmp(a->kind, b->kind) == 0;
}

static void write_group(const struct text *text, const struct report_thread *thread)
{
	struct queue queues[MAX_LISTED];
	size_t count = 0, unlisted = 0;

	for (; thread; thread = thread->next_alike) {
		size_t i = 0;
		if (!thread->waits_for)
			continue;
		while (i < count && !is_same_wait(queues[i].first->waits_for, thread->waits_for))
			i++;
		if (i < count)
			queues[i].count++;
		else if (count < MAX_LISTED)
			queues[count++] = (struct queue){thread, 1};
		else
			unlisted++;
	}
	for (const struct queue *queue = queues; queue < queues + count; queue++) {
		if (queue->count > 1)
			writer_printf(text->out, "  %zu threads wait ", queue->count);
		else
			writer_printf(text->out, "  %" PRId32 " waits ", queue->first->tid);
		write_phrase(text, queue->first->waits_for, queue->count > 1 ? 0 : queue->first->tid);
	}
	if (unlisted)
		writer_printf(text->out, "  ... and %zu more, which --no-fold shows\n", unlisted);
}

void text_waits(const struct text *text, const struct report_thread *thread)
{
	if (thread->next_alike) {
		write_group(text, thread);
	} else if (thread->waits_for) {
		writer_text(text->out, "  waits ");
		write_phrase(text, thread->waits_for, thread->tid);
	} else if (thread->syscall) {
		write_syscall(text, thread->syscall);
	}
}

static void write_deadlock(const struct text *text, const struct map *by_tid, const struct report_deadlock *deadlock)
{
	size_t count = deadlock->tids.count, listed = 0;

	text_styled(text, TEXT_RED, "Deadlock:");
	writer_text(text->out, count > 1 ? " threads" : " thread");
	for (size_t i = 0; i < count && i < MAX_LISTED; i++)
		writer_printf(text->out, "%s %" PRId32, i ? "," : "", deadlock->tids.at[i]);
	if (count > MAX_LISTED)
		writer_printf(text->out, " and %zu more", count - MAX_LISTED);
	writer_text(text->out, count > 1 ? " wait for each other\n" : " waits for itself\n");

	const struct report_thread *thread = map_get(by_tid, (uint32_t)deadlock->tids.at[0]);
	for (; thread && thread->waits_for && listed < count && listed < MAX_LISTED; listed++) {
		writer_printf(text->out, "  %" PRId32 " waits ", thread->tid);
		write_phrase(text, thread->waits_for, thread->tid);
		thread = map_get(by_tid, (uint32_t)thread->waits_for->owner);
	}
	if (listed && listed < count)
		writer_text(text->out, "  ...\n");
}

void text_deadlocks(const struct text *text)
{
	struct map by_tid = {0};

	if (!text->report->deadlocks.count)
		return;
	vec_each (thread, &text->report->threads)
		map_put(text->arena, &by_tid, (uint32_t)thread->tid, thread);
	vec_each (deadlock, &text->report->deadlocks)
		write_deadlock(text, &by_tid, deadlock);
}
