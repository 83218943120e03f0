/* Which of glibc's locks a thread waits for. The futex call gives the address, and the memory there the kind and the
 * owner. Names of functions only narrow the choice, since a stripped library or program has few or none. */
#include "base/text.h"
#include "runtime/glibc/lock_shapes.h"
#include "runtime/glibc/threads.h"
#include "runtime/runtime.h"

enum {
	MAX_REFUSAL_DEPTH = 512, /* from the stack pointer to the word that a refused thread sleeps on */
	MUTEX_KIND_OFFSET = 16,  /* at most */
};

static const struct waiting_function functions[] = {
	{"pthread_cond_", "condition"}, {"pthread_mutex_", "mutex"},   {"pthread_rwlock_", "rwlock"},
	{"pthread_barrier", "barrier"}, {"pthread_once", "once"},      {"pthread_join", "join"},
	{"pthread_clockjoin", "join"},  {"new_sem_wait", "semaphore"}, {0},
};

/* Who made the system call. */
enum caller {
	CALLER_OTHER,
	CALLER_UNKNOWN, /* a static program, which may hold the library */
	CALLER_LIBRARY,
	CALLER_OLD_LIBRARY, /* libpthread, which had the locks up to 2.33 */
};

static enum caller caller_of(const struct process *process, const struct task *task)
{
	const struct report_frame *frame = task_frame(task, 0);

	if (frame && frame->site->module && !frame->site->module->path)
		frame = task_frame(task, 1); /* it went through the vDSO */
	if (!frame || !frame->site->module)
		return CALLER_UNKNOWN;
	const char *module = frame->site->module->name, *function = frame->site->function;
	/* Only another language has such a name. */
	if (function && (strcmp(function, "syscall") == 0 || strpbrk(function, ".:")))
		return CALLER_OTHER;
	if (text_begins_with(module, "libpthread"))
		return CALLER_OLD_LIBRARY;
	if (text_begins_with(module, "libc.so.") || text_begins_with(module, "libc-2."))
		return CALLER_LIBRARY;
	return process_auxv(process, AT_BASE) ? CALLER_OTHER : CALLER_UNKNOWN;
}

struct refusal {
	struct glibc_ids *ids;
	const struct thread *waiter;
	struct glibc_lock others, own; /* the first mutex that another thread holds, and that the waiter does */
};

/* The value may point at the mutex or at one of its fields. */
static void consider_refused(struct refusal *refusal, uint64_t value)
{
	for (uint64_t into = 0; into <= MUTEX_KIND_OFFSET; into += sizeof(uint32_t)) {
		bool has_waiters;
		uint32_t owner = glibc_inheriting_owner(refusal->ids->process, value - into, &has_waiters);
		if (!owner)
			continue;
		bool is_own = glibc_thread_of_id(refusal->ids, owner) == refusal->waiter;
		struct glibc_lock *lock = is_own ? &refusal->own : &refusal->others;
		if (!lock->kind && (is_own || has_waiters))
			*lock = (struct glibc_lock){.kind = "mutex", .address = value - into, .owner = owner};
	}
}

/* The kernel refuses a wait for a priority-inheriting mutex that would close a cycle or whose owner is gone, and
 * glibc then sleeps for ever. A pointer into the mutex is still in a register, or saved on the stack below `end`. */
static bool find_refused(struct glibc_ids *ids, const struct task *task, uint64_t end, struct glibc_lock *lock)
{
	struct process *process = ids->process;
	const struct registers *registers = task_registers(task, task_frame(task, 0));
	struct refusal refusal = {.ids = ids, .waiter = task->thread};
	uint64_t sp, value;

	if (!registers || !registers_get(registers, process->machine->sp, &sp) || end - sp > MAX_REFUSAL_DEPTH)
		return false;
	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (registers_get(registers, number, &value))
			consider_refused(&refusal, value);
	for (uint64_t at = sp; at < end && memory_word(process, at, &value); at += process->encoding.word)
		consider_refused(&refusal, value);
	*lock = refusal.others.kind ? refusal.others : refusal.own;
	return lock->kind;
}

/* Older versions sleep in pause(), which only the frames tell from the program's own. */
static bool find_paused(struct glibc_ids *ids, const struct task *task, struct glibc_lock *lock)
{
	const struct report_syscall *call = task->report.syscall;

	if (!call || !call->name || (strcmp(call->name, "pause") != 0 && strcmp(call->name, "ppoll") != 0))
		return false;
	const char *named = futex_kind_by_frames(ids->process, task, functions, 0);
	const struct report_frame *caller = task_frame(task, 1);
	return named && strcmp(named, "mutex") == 0 && caller && find_refused(ids, task, caller->sp, lock);
}

static bool find_lock(struct glibc_ids *ids, const struct task *task, const struct futex_wait *futex,
		      struct glibc_lock *lock)
{
	enum caller caller = caller_of(ids->process, task);
	const char *named =
		futex_kind_by_frames(ids->process, task, functions, caller == CALLER_UNKNOWN ? 0 : ROLE_SYSTEM);

	if (caller == CALLER_OTHER)
		return false;
	for (const struct glibc_shape *shape = glibc_shapes; shape->kind; shape++) {
		/* A thread that leaves a condition takes the mutex again. */
		bool is_named = named && (strcmp(named, shape->kind) == 0 ||
					  (strcmp(named, "condition") == 0 && strcmp(shape->kind, "mutex") == 0));
		if ((named && !is_named) || (shape->weak && caller == CALLER_UNKNOWN && !is_named) ||
		    (shape->uses_bitset && futex->operation != FUTEX_OPERATION_WAIT_BITSET &&
		     caller != CALLER_OLD_LIBRARY && !is_named))
			continue;
		*lock = (struct glibc_lock){.kind = shape->kind, .address = futex->address};
		if (shape->fits(ids->process, futex, lock))
			return true;
	}
	/* It sleeps on a word of its own frame, above which the caller's registers are saved. */
	if ((!named || strcmp(named, "mutex") == 0) && !futex->expected && !futex->timed &&
	    find_refused(ids, task, futex->address, lock))
		return true;
	/* It is just being released, or its memory is not in the core. */
	*lock = (struct glibc_lock){.kind = named};
	return named;
}

static bool waits_for(void *self, const struct task *task, struct wait *wait)
{
	struct glibc_ids *ids = self;
	struct futex_wait futex = {0};
	struct glibc_lock lock;

	if (futex_wait_of(task, &futex) ? !find_lock(ids, task, &futex, &lock) : !find_paused(ids, task, &lock))
		return false;
	*wait = (struct wait){.kind = lock.kind, .address = lock.address, .remark = lock.remark, .timed = futex.timed};
	const struct thread *owner = lock.owner ? glibc_thread_of_id(ids, lock.owner) : NULL;
	/* The kernel hands such a mutex over before the waiter runs again. */
	if (owner == task->thread && futex.operation == FUTEX_OPERATION_LOCK_PI)
		return true;
	if (owner)
		wait->owner = owner->tid;
	else if (lock.owner && lock.shared)
		wait->remark =
			arena_printf(ids->process->arena, "held by %u, which is not of this process", lock.owner);
	else if (lock.owner && !ids->agree)
		wait->remark = arena_printf(ids->process->arena, "whose owner, %u, is not among the threads%s",
					    lock.owner, ids->differ ? " by the IDs of their own PID namespace" : "");
	else if (strcmp(lock.kind, "join") != 0)
		wait->owner = (int32_t)lock.owner;
	return true;
}

static void *attach(const struct runtime_host *host)
{
	struct glibc_ids *ids = arena_new(host->process->arena, struct glibc_ids);

	ids->process = host->process;
	return ids;
}

const struct runtime runtime_glibc_locks = {
	.name = "glibc's locks",
	.everywhere = true,
	.attach = attach,
	.waits_for = waits_for,
};
