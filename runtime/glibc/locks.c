#include "runtime/glibc/locks.h"

#include "symbolize/demangle.h"

enum {
	MAX_LOCKING_FRAMES = 6,
	MAX_LOCKING_STACK = 1024,
	MUTEX_CONTENDED = 2,
	MUTEX_INHERITS_PRIORITY = 32,
	MUTEX_KIND_BITS = 0x3ff,
};

/* A robust or priority-inheriting mutex has the owner's ID in its futex word. */
static const uint32_t futex_waiters = 0x80000000u, futex_tid_bits = 0x3fffffffu;

/* The ID of the thread that holds the mutex at the address, or 0 unless that looks like one which is waited for. */
static int32_t contended_mutex_owner(struct process *process, uint64_t address)
{
	uint64_t futex, owner;

	if (address % 4 || !memory_uint(process, address, 4, &futex) || !memory_uint(process, address + 8, 4, &owner))
		return 0;
	bool contended = futex == MUTEX_CONTENDED || (futex & futex_waiters && (futex & futex_tid_bits) == owner);
	return contended && owner <= futex_tid_bits ? (int32_t)owner : 0;
}

/* The same for a mutex with PTHREAD_PRIO_INHERIT, and 0 for any other. The address may be that of one of its fields. */
static int32_t inheriting_mutex_owner(struct process *process, uint64_t address)
{
	/* With 64-bit words, the number of users comes before the kind. */
	uint64_t kind_at = process->machine->register_size == 8 ? 16 : 12, kind;

	for (uint64_t into = 0; into <= kind_at; into += 4) {
		int32_t owner = contended_mutex_owner(process, address - into);
		if (owner && memory_uint(process, address - into + kind_at, 4, &kind) &&
		    kind & MUTEX_INHERITS_PRIORITY && kind <= MUTEX_KIND_BITS)
			return owner;
	}
	return 0;
}

/* The outermost frame of pthread_mutex_lock, or NULL. A wait with a time-out ends by itself. */
static const struct report_frame *locking_frame(const struct task *task)
{
	const struct report_frame *found = NULL;

	for (size_t i = 0; i < task->native.count && i < MAX_LOCKING_FRAMES; i++) {
		const struct report_site *site = task->native.at[i].site;
		const char *name = site->function ? demangle_plain_name(site->function) : "";
		if (strncmp(name, "pthread_mutex_lock", strlen("pthread_mutex_lock")) == 0 ||
		    strcmp(name, "pthread_mutex_cond_lock") == 0)
			found = &task->native.at[i];
	}
	return found;
}

/* The mutex is the first argument of the futex call. That is the lowest scratch register which points at one or,
 * where system calls take their arguments in preserved registers, the lowest of those. */
static int32_t awaited_owner(struct process *process, const struct registers *registers)
{
	for (int preserved = 0; preserved < 2; preserved++) {
		for (unsigned number = 0; number < REGISTER_COUNT; number++) {
			uint64_t value;
			if (register_set_has(&process->machine->preserved, number) != preserved ||
			    !registers_get(registers, number, &value))
				continue;
			int32_t owner = contended_mutex_owner(process, value);
			if (owner)
				return owner;
		}
	}
	return 0;
}

/* The kernel refuses the wait that would close a cycle of priority-inheriting mutexes, and glibc then sleeps for ever
 * on a word of its own. Some pointer into the mutex is still in a register, or saved in the frames below `end`. */
static int32_t refused_owner(struct process *process, const struct registers *registers, uint64_t end, int32_t tid)
{
	uint64_t sp = registers->value[process->machine->sp], value;
	int32_t owner;

	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (registers_get(registers, number, &value) && (owner = inheriting_mutex_owner(process, value)) &&
		    owner != tid)
			return owner;
	for (uint64_t at = sp; at < end && at - sp < MAX_LOCKING_STACK && memory_word(process, at, &value);
	     at += process->encoding.word)
		if ((owner = inheriting_mutex_owner(process, value)) && owner != tid)
			return owner;
	return 0;
}

/* The thread that holds the mutex which the task waits for, or 0. */
static int32_t blocker_of(struct process *process, const struct task *task)
{
	const struct report_frame *locking = locking_frame(task);
	const struct frame_state *state = locking ? task->stack.frames.at->state : NULL;

	if (!state)
		return 0;
	int32_t owner = awaited_owner(process, &state->registers), tid = task->report.tid;
	if (owner && owner != tid)
		return owner;
	const struct report_frame *caller = locking == vec_last(&task->native) ? locking : locking + 1;
	int32_t refused = refused_owner(process, &state->registers, caller->sp, tid);
	return refused ? refused : owner;
}

bool glibc_waits_for(void *process, const struct task *task, struct wait *wait)
{
	wait->kind = "mutex";
	wait->owner = blocker_of(process, task);
	return wait->owner;
}
