#include "triage/deadlock.h"

#include "runtime/glibc.h"
#include "triage/machinery.h"

enum {
	MAX_LOCKING_FRAMES = 6,
	MAX_LOCKING_STACK = 1024,
};

struct waiter {
	struct subject *subject;
	int32_t owner;             /* of the mutex that it waits for */
	const struct waiter *root; /* where the search began that came by here first */
};

/* The outermost frame of pthread_mutex_lock, or NULL. A wait with a time-out ends by itself. */
static const struct report_frame *locking_frame(const struct report_thread *thread)
{
	const struct report_frame *found = NULL;

	for (size_t i = 0; i < thread->frames.count && i < MAX_LOCKING_FRAMES; i++) {
		const struct report_site *site = thread->frames.at[i].site;
		const char *name = site->function ? machinery_plain_name(site->function) : "";
		if (strncmp(name, "pthread_mutex_lock", strlen("pthread_mutex_lock")) == 0 ||
		    strcmp(name, "pthread_mutex_cond_lock") == 0)
			found = &thread->frames.at[i];
	}
	return found;
}

/* The mutex is the first argument of the futex call. That is the lowest scratch register which points at one or,
 * where system calls take their arguments in preserved registers, the lowest of those. */
static int32_t awaited_owner(struct core *core, const struct registers *registers)
{
	for (int preserved = 0; preserved < 2; preserved++) {
		for (unsigned number = 0; number < REGISTER_COUNT; number++) {
			uint64_t value;
			if (register_set_has(&core->machine->preserved, number) != preserved ||
			    !registers_get(registers, number, &value))
				continue;
			int32_t owner = glibc_contended_mutex_owner(core, value);
			if (owner)
				return owner;
		}
	}
	return 0;
}

/* The kernel refuses the wait that would close a cycle of priority-inheriting mutexes, and glibc then sleeps for ever
 * on a word of its own. Some pointer into the mutex is still in a register, or saved in the frames below `end`. */
static int32_t refused_owner(struct core *core, const struct registers *registers, uint64_t end, int32_t tid)
{
	uint64_t sp = registers->value[core->machine->sp], value;
	int32_t owner;

	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (registers_get(registers, number, &value) && (owner = glibc_inheriting_mutex_owner(core, value)) &&
		    owner != tid)
			return owner;
	for (uint64_t at = sp; at < end && at - sp < MAX_LOCKING_STACK && memory_word(core, at, &value);
	     at += core->encoding.word)
		if ((owner = glibc_inheriting_mutex_owner(core, value)) && owner != tid)
			return owner;
	return 0;
}

/* The thread that holds the mutex which the subject waits for, or 0. */
static int32_t blocker_of(struct core *core, const struct subject *subject)
{
	const struct report_frame *locking = locking_frame(&subject->report);
	const struct frame_state *state = locking ? subject->stack.frames.at->state : NULL;

	if (!state)
		return 0;
	int32_t owner = awaited_owner(core, &state->registers), tid = subject->report.tid;
	if (owner && owner != tid)
		return owner;
	const struct report_frame *caller = locking == vec_last(&subject->report.frames) ? locking : locking + 1;
	int32_t refused = refused_owner(core, &state->registers, caller->sp, tid);
	return refused ? refused : owner;
}

static int compare_tids(const void *left, const void *right)
{
	return compare_u64(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void add_cycle(struct builder *builder, const struct map *by_tid, struct waiter *first)
{
	struct report_deadlock deadlock = {0};

	for (struct waiter *waiter = first; !waiter->subject->deadlocked;
	     waiter = map_get(by_tid, (uint32_t)waiter->owner)) {
		waiter->subject->deadlocked = true;
		vec_push(builder->arena, &deadlock.tids, waiter->subject->report.tid);
	}
	vec_sort(&deadlock.tids, compare_tids);
	vec_push(builder->arena, &builder->report->deadlocks, deadlock);
}

void deadlock_find(struct builder *builder)
{
	VEC(struct waiter) waiters = {0};
	struct map by_tid = {0};

	vec_each (subject, &builder->subjects) {
		int32_t owner = blocker_of(builder->core, subject);
		if (owner)
			vec_push(builder->arena, &waiters, (struct waiter){.subject = subject, .owner = owner});
	}
	vec_each (waiter, &waiters)
		map_put(builder->arena, &by_tid, (uint32_t)waiter->subject->report.tid, waiter);
	vec_each (root, &waiters) {
		struct waiter *waiter = root;
		for (; waiter && !waiter->root; waiter = map_get(&by_tid, (uint32_t)waiter->owner))
			waiter->root = root;
		if (waiter && waiter->root == root)
			add_cycle(builder, &by_tid, waiter);
	}
}
