/* A thread waits for one other at most, so the graph is a set of chains, and a cycle is found by following one. */
#include "cause/waits.h"

#include "arch/syscall.h"
#include "cause/origin.h"
#include "runtime/futex.h"
#include "symbolize/data_symbols.h"
#include "symbolize/demangle.h"

#include <inttypes.h>

_Static_assert((int)SYSCALL_ARGUMENTS == (int)SYSCALL_ABI_ARGUMENTS, "a report holds every argument");

/* A thread of the process. */
struct node {
	struct task *task;       /* NULL if it was not walked */
	const struct node *root; /* where the search began that came by here first */
	const char *place;
};

struct graph {
	struct inquiry *inquiry;
	struct map calls;  /* by number, the first system call that had it */
	struct map by_tid; /* the nodes; filled once a wait has an owner */
};

static void find_syscall(struct graph *graph, struct task *task)
{
	struct inquiry *inquiry = graph->inquiry;
	const struct frame_state *state = task->stack.frames.count ? task->stack.frames.at->state : NULL;
	struct blocked_call blocked;

	if (!state || !syscall_of_thread(inquiry->process, task->thread, &state->registers, &blocked))
		return;
	struct report_syscall *call = arena_new(inquiry->arena, struct report_syscall);
	const struct report_syscall *alike = map_get(&graph->calls, blocked.number);
	if (!alike)
		map_put(inquiry->arena, &graph->calls, blocked.number, call);
	call->number = blocked.number;
	call->name = alike ? alike->name : syscall_name(inquiry->process, blocked.number);
	call->count = alike ? alike->count : (uint8_t)syscall_argument_count(call->name);
	call->known = (uint8_t)(((1 << SYSCALL_ARGUMENTS) - 1) & ~(int)blocked.lost);
	memcpy(call->args, blocked.args, sizeof call->args);
	task->report.syscall = call;
}

static void find_wait(const struct inquiry *inquiry, struct task *task)
{
	struct wait best = {0};
	struct futex_wait futex;

	if (futex_wait_of(task, &futex))
		best = (struct wait){.kind = "futex", .address = futex.address, .timed = futex.timed};
	task->report.waits_for = best.kind ? &best : NULL;
	runtimes_each (instance, inquiry->runtimes, waits_for) {
		struct wait wait = {0};
		if (instance->runtime->waits_for(instance->self, task, &wait)) {
			best = wait;
			task->report.waits_for = &best;
		}
	}
	if (best.address && !best.name)
		best.name = data_symbols_name(inquiry->process, best.address);
	task->report.waits_for = best.kind ? arena_copy(inquiry->arena, &best, sizeof best) : NULL;
}

static void make_nodes(struct graph *graph)
{
	const struct inquiry *inquiry = graph->inquiry;

	vec_each (thread, &inquiry->process->threads)
		map_put(inquiry->arena, &graph->by_tid, (uint32_t)thread->tid, arena_new(inquiry->arena, struct node));
	vec_each (task, inquiry->tasks)
		((struct node *)map_get(&graph->by_tid, (uint32_t)task->report.tid))->task = task;
}

/* "in read, from slow_holder": what the program called, and where it did. */
static const char *place_of(struct arena *arena, const struct task *task)
{
	const struct report_frame *first = task_frame(task, 0), *frame;
	const struct report_site *origin = first ? origin_from(task, first, first) : NULL;
	const char *called = task->report.syscall ? task->report.syscall->name : NULL;

	for (size_t i = 0; (frame = task_frame(task, i)) && frame->site->roles & ROLE_SYSTEM; i++)
		if (frame->site->function)
			called = demangle_plain_name(frame->site->function);
	if (!origin || !origin->function)
		return called ? arena_printf(arena, "in %s", called) : NULL;
	return called && origin != first->site ? arena_printf(arena, "in %s, from %s", called, origin->function)
					       : arena_printf(arena, "in %s", origin->function);
}

static void describe_owner(struct graph *graph, struct wait *wait)
{
	const struct process *process = graph->inquiry->process;

	if (!graph->by_tid.count)
		make_nodes(graph);
	struct node *owner = map_get(&graph->by_tid, (uint32_t)wait->owner);
	if (owner && owner->task && !owner->place)
		owner->place = place_of(process->arena, owner->task);
	wait->owner_place = owner ? owner->place : NULL;
	wait->owner_exited = !owner;
	if (!owner && !wait->remark && process->has_ids && wait->owner < process->pid)
		wait->remark = "or was left behind by a fork";
}

/* The thread that must act before this one can go on, or NULL. */
static struct node *blocker_of(const struct graph *graph, const struct node *node)
{
	const struct wait *wait = node->task ? node->task->report.waits_for : NULL;

	return wait && wait->owner && !wait->timed ? map_get(&graph->by_tid, (uint32_t)wait->owner) : NULL;
}

static int compare_tids(const void *left, const void *right)
{
	return compare_u64(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void add_cycle(const struct graph *graph, const struct node *first)
{
	struct inquiry *inquiry = graph->inquiry;
	struct report_deadlock deadlock = {0};

	for (const struct node *node = first; !node->task->deadlocked; node = blocker_of(graph, node)) {
		node->task->deadlocked = node->task->report.waits_for->deadlocked = true;
		vec_push(inquiry->arena, &deadlock.tids, node->task->report.tid);
	}
	vec_sort(&deadlock.tids, compare_tids);
	vec_push(inquiry->arena, &inquiry->report->deadlocks, deadlock);
}

void waits_find(struct inquiry *inquiry)
{
	struct graph graph = {.inquiry = inquiry};

	vec_each (task, inquiry->tasks) {
		find_syscall(&graph, task);
		find_wait(inquiry, task);
	}
	vec_each (task, inquiry->tasks)
		if (task->report.waits_for && task->report.waits_for->owner)
			describe_owner(&graph, task->report.waits_for);
	vec_each (task, inquiry->tasks) {
		struct node *root = map_get(&graph.by_tid, (uint32_t)task->report.tid), *node = root;
		if (!root || root->root)
			continue;
		for (; node && !node->root; node = blocker_of(&graph, node))
			node->root = root;
		if (node && node->root == root)
			add_cycle(&graph, node);
	}
}

bool waits_deadlock_on_mutexes(const struct inquiry *inquiry)
{
	vec_each (task, inquiry->tasks)
		if (task->deadlocked && strcmp(task->report.waits_for->kind, "mutex") != 0)
			return false;
	return inquiry->report->deadlocks.count > 0;
}
