/* Which of musl's locks a thread waits for, with the layouts of 1.2. Every wait is a plain FUTEX_WAIT, and only a
 * join and a mutex that is not of the normal type record a thread. */
#include "base/text.h"
#include "runtime/futex.h"
#include "runtime/runtime.h"

enum {
	MAX_WAITERS = 1 << 20,
	SHARED_FLAG = 128,
	ONCE_AWAITED = 3,
	MAX_SEARCHED_WORDS = 64,
	MAX_LIST_LENGTH = 1 << 16,
};

static const struct waiting_function functions[] = {
	{"pthread_cond_", "condition"}, {"pthread_mutex_", "mutex"},    {"pthread_rwlock_", "rwlock"},
	{"pthread_barrier", "barrier"}, {"pthread_once", "once"},       {"pthread_join", "join"},
	{"pthread_timedjoin", "join"},  {"sem_timedwait", "semaphore"}, {0},
};

static const char *const no_owner = "whose owner is not recorded";

struct waiter {
	struct process *process;
	const struct task *task;
	struct futex_wait futex;
};

static bool has_thread(const struct process *process, uint32_t id)
{
	vec_each (thread, &process->threads)
		if ((uint32_t)thread->tid == id)
			return true;
	return false;
}

/* A descriptor begins with its own address, and has the ID two words before the state that a joiner waits on. */
static uint64_t descriptor_before(struct process *process, uint64_t state)
{
	enum {
		MAX_WORDS_BEFORE = 10
	};
	uint64_t word = process->encoding.word, value;

	for (uint64_t i = 1, at = state - state % word - word; i <= MAX_WORDS_BEFORE; i++, at -= word)
		if (memory_word(process, at, &value) && value == at)
			return at;
	return 0;
}

/* Whether the core's IDs are those that the threads know themselves by, as they are not from outside a PID namespace.
 * It can tell only where the descriptor lies at the thread pointer, and else believes so. */
static bool ids_agree(const struct waiter *waiter)
{
	enum {
		WORDS = 16
	};
	uint64_t pointer = thread_pointer(waiter->process, waiter->task->thread), self;
	uint32_t words[WORDS];

	if (!memory_word(waiter->process, pointer, &self) || self != pointer ||
	    !futex_read_words(waiter->process, pointer, words, WORDS))
		return true;
	for (size_t i = 0; i < WORDS; i++)
		if (words[i] == (uint32_t)waiter->task->report.tid)
			return true;
	return false;
}

static bool fits_join(const struct waiter *waiter, struct wait *wait)
{
	enum {
		EXITING = 1,
		JOINABLE
	};
	uint32_t words[3]; /* the ID, errno and the state */

	if ((waiter->futex.expected != JOINABLE && waiter->futex.expected != EXITING) || waiter->futex.shared ||
	    !futex_read_words(waiter->process, waiter->futex.address - 2 * sizeof *words, words, 3) ||
	    words[0] > FUTEX_MAX_TID || !descriptor_before(waiter->process, waiter->futex.address))
		return false;
	wait->address = 0;
	wait->owner = words[2] && ids_agree(waiter) && has_thread(waiter->process, words[0]) ? (int32_t)words[0] : 0;
	return true;
}

static bool fits_mutex(const struct waiter *waiter, struct wait *wait)
{
	enum {
		TYPE,
		LOCK,
		WAITERS,
		WORDS
	};
	enum {
		TYPE_BITS = 15,
		INHERITS = 8,
		BUSY = 16, /* what a normal mutex has in the place of its owner */
	};
	const struct futex_wait *futex = &waiter->futex;
	bool inherits = futex->operation == FUTEX_OPERATION_LOCK_PI;
	uint32_t words[WORDS];

	wait->address = futex->address - sizeof *words * LOCK;
	if (!futex_read_words(waiter->process, wait->address, words, WORDS) ||
	    (words[TYPE] & ~(uint32_t)TYPE_BITS) != (futex->shared ? SHARED_FLAG : 0) ||
	    inherits != !!(words[TYPE] & INHERITS) ||
	    (!inherits && (!(futex->expected & futex_has_waiters) || !words[WAITERS] || words[WAITERS] > MAX_WAITERS)))
		return false;
	if (!(words[TYPE] & TYPE_BITS)) {
		wait->remark = no_owner;
		return futex->expected == (futex_has_waiters | BUSY);
	}
	uint32_t owner = words[LOCK] & futex_tid_bits;
	if (owner > FUTEX_MAX_TID || (!inherits && !(futex->expected & futex_tid_bits)))
		return false;
	if (ids_agree(waiter) && !(inherits && owner == (uint32_t)waiter->task->report.tid) &&
	    (!futex->shared || has_thread(waiter->process, owner)))
		wait->owner = (int32_t)owner;
	return true;
}

/* Both have a count, the number of waiters and a flag: of a rwlock that it is shared, of a semaphore that it is not. */
static bool fits_counter(const struct waiter *waiter, bool flag_means_shared)
{
	uint32_t words[3];

	return waiter->futex.expected & futex_has_waiters &&
	       futex_read_words(waiter->process, waiter->futex.address, words, 3) && words[1] &&
	       words[1] <= MAX_WAITERS && words[2] == (waiter->futex.shared == flag_means_shared ? SHARED_FLAG : 0);
}

static bool fits_rwlock(const struct waiter *waiter, struct wait *wait)
{
	bool by_writer = waiter->futex.expected == UINT32_MAX;

	wait->remark = by_writer ? "whose writer is not recorded" : "held by readers, which leave no record";
	return (by_writer || (waiter->futex.expected & ~futex_has_waiters) - 1 < MAX_WAITERS) &&
	       fits_counter(waiter, true);
}

static bool fits_semaphore(const struct waiter *waiter, struct wait *wait)
{
	(void)wait;
	return (waiter->futex.expected == UINT32_MAX || waiter->futex.expected == futex_has_waiters) &&
	       fits_counter(waiter, false);
}

/* The end of the list that the links at this offset of each node lead to, or 0. */
static uint64_t end_of_list(struct process *process, uint64_t node, uint64_t offset)
{
	uint64_t link;

	for (unsigned i = 0; i < MAX_LIST_LENGTH && memory_word(process, node + offset, &link); i++, node = link)
		if (!link)
			return node;
	return 0;
}

/* A waiter sleeps on a node in its own frame: two links, a state and the word. The condition, whose address that frame
 * has saved, points at both ends of the list. */
static bool fits_condition(const struct waiter *waiter, struct wait *wait)
{
	enum {
		ASLEEP = 2,
		HEAD_WORD = 1,
		TAIL_WORD = 5,
	};
	struct process *process = waiter->process;
	const struct report_frame *frame = task_frame(waiter->task, 0);
	uint64_t word = process->encoding.word, node = waiter->futex.address - sizeof(uint32_t) - 2 * word;

	if (waiter->futex.expected != ASLEEP || !frame || node - frame->sp > MAX_SEARCHED_WORDS * word)
		return false;
	const struct registers *registers = task_registers(waiter->task, frame);
	uint64_t head = end_of_list(process, node, 0), tail = end_of_list(process, node, word), first, last;
	for (unsigned i = 0; head && tail && registers && i < REGISTER_COUNT + 2 * MAX_SEARCHED_WORDS; i++)
		if ((i < REGISTER_COUNT
			     ? registers_get(registers, i, &wait->address)
			     : memory_word(process, frame->sp + (i - REGISTER_COUNT) * word, &wait->address)) &&
		    memory_word(process, wait->address + HEAD_WORD * word, &first) && first == head &&
		    memory_word(process, wait->address + TAIL_WORD * word, &last) && last == tail)
			return true;
	return false;
}

static const struct {
	const char *kind;
	bool (*fits)(const struct waiter *waiter, struct wait *wait);
} shapes[] = {
	{"join", fits_join},     {"mutex", fits_mutex},         {"condition", fits_condition},
	{"rwlock", fits_rwlock}, {"semaphore", fits_semaphore},
};

static bool waits_for(void *process, const struct task *task, struct wait *wait)
{
	struct waiter waiter = {.process = process, .task = task};
	const struct report_frame *frame = task_frame(task, 0);
	const char *module = frame && frame->site->module ? frame->site->module->name : "";
	bool in_library = frame && (text_begins_with(module, "ld-musl") || strcmp(module, "libc.so") == 0);
	const struct wait *earlier = task->report.waits_for;

	/* In a static program, the other C library's functions have the same names. */
	if ((!in_library && (process_auxv(process, AT_BASE) || (earlier && (earlier->address || earlier->owner) &&
								strcmp(earlier->kind, "futex") != 0))) ||
	    !futex_wait_of(task, &waiter.futex) || waiter.futex.operation == FUTEX_OPERATION_WAIT_BITSET)
		return false;
	const char *named = futex_kind_by_frames(process, task, functions, 0);
	/* pthread_once leaves no frame that a stripped library names. */
	if (!named && in_library && waiter.futex.expected == ONCE_AWAITED && !waiter.futex.timed &&
	    !(frame->site->function && strcmp(frame->site->function, "syscall") == 0))
		named = "once";
	for (size_t i = 0; i < COUNT_OF(shapes); i++) {
		*wait = (struct wait){
			.kind = shapes[i].kind, .address = waiter.futex.address, .timed = waiter.futex.timed};
		if (shapes[i].fits(&waiter, wait))
			return true;
	}
	*wait = (struct wait){.kind = named, .timed = waiter.futex.timed};
	if (named && strcmp(named, "once") == 0)
		wait->address = waiter.futex.address;
	return named;
}

static void *attach(const struct runtime_host *host)
{
	return host->process;
}

const struct runtime runtime_musl_locks = {
	.name = "musl's locks",
	.everywhere = true,
	.attach = attach,
	.waits_for = waits_for,
};
