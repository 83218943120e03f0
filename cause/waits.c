#include "cause/waits.h"

struct waiter {
	struct task *task;
	int32_t owner;             /* of the mutex that it waits for */
	const struct waiter *root; /* where the search began that came by here first */
};

static void ask_runtimes(const struct inquiry *inquiry, struct task *task)
{
	runtimes_each (instance, inquiry->runtimes, waits_for) {
		struct wait wait = {0};
		if (instance->runtime->waits_for(instance->self, task, &wait))
			task->report.waits_for = arena_copy(inquiry->arena, &wait, sizeof wait);
	}
}

static int compare_tids(const void *left, const void *right)
{
	return compare_u64(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void add_cycle(struct inquiry *inquiry, const struct map *by_tid, struct waiter *first)
{
	struct report_deadlock deadlock = {0};

	for (struct waiter *waiter = first; !waiter->task->deadlocked;
	     waiter = map_get(by_tid, (uint32_t)waiter->owner)) {
		waiter->task->deadlocked = waiter->task->report.waits_for->deadlocked = true;
		vec_push(inquiry->arena, &deadlock.tids, waiter->task->report.tid);
	}
	vec_sort(&deadlock.tids, compare_tids);
	vec_push(inquiry->arena, &inquiry->report->deadlocks, deadlock);
}

void waits_find(struct inquiry *inquiry)
{
	VEC(struct waiter) waiters = {0};
	struct map by_tid = {0};

	vec_each (task, inquiry->tasks) {
		ask_runtimes(inquiry, task);
		const struct wait *wait = task->report.waits_for;
		if (wait && wait->owner && !wait->timed)
			vec_push(inquiry->arena, &waiters, (struct waiter){.task = task, .owner = wait->owner});
	}
	vec_each (waiter, &waiters)
		map_put(inquiry->arena, &by_tid, (uint32_t)waiter->task->report.tid, waiter);
	vec_each (root, &waiters) {
		struct waiter *waiter = root;
		for (; waiter && !waiter->root; waiter = map_get(&by_tid, (uint32_t)waiter->owner))
			waiter->root = root;
		if (waiter && waiter->root == root)
			add_cycle(inquiry, &by_tid, waiter);
	}
}
