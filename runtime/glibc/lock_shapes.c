#include "runtime/glibc/lock_shapes.h"

#include "runtime/glibc/machines.h"
#include "runtime/glibc/threads.h"

#include <inttypes.h>

enum {
	CONTENDED = 2, /* the word of a plain lock that someone waits for */
	SHARED_FLAG = 128,
	MAX_WAITERS = 1 << 20,
};

/* pthread_mutex_t, in words of 32 bits. With 64-bit registers the number of users comes before the kind. */
enum {
	MUTEX_LOCK,
	MUTEX_COUNT,
	MUTEX_OWNER,
	MUTEX_WORDS = 5,

	KIND_TYPE = 3,
	TYPE_RECURSIVE = 1,
	TYPE_ERROR_CHECKING = 2,
	KIND_ROBUST = 16,
	KIND_INHERITS = 32,
	KIND_PROTECTS = 64,
	KIND_UNUSED = ~0x3f3,
	BELOW_CEILING = (1 << 19) - 1,
};

struct mutex {
	uint32_t lock, count, owner, users, kind;
};

static bool read_mutex(struct process *process, uint64_t address, struct mutex *mutex)
{
	bool wide = glibc_has_wide_locks(process->machine);
	uint32_t words[MUTEX_WORDS];

	if (!futex_read_words(process, address, words, MUTEX_WORDS))
		return false;
	*mutex = (struct mutex){words[MUTEX_LOCK], words[MUTEX_COUNT], words[MUTEX_OWNER], words[wide ? 3 : 4],
				words[wide ? 4 : 3]};
	return !(mutex->kind & (uint32_t)KIND_UNUSED) && mutex->users <= MAX_WAITERS;
}

uint32_t glibc_inheriting_owner(struct process *process, uint64_t address, bool *has_waiters)
{
	struct mutex mutex;

	if (!read_mutex(process, address, &mutex) || !(mutex.kind & KIND_INHERITS) || !mutex.users ||
	    mutex.owner != (mutex.lock & futex_tid_bits) || mutex.owner > FUTEX_MAX_TID)
		return 0;
	*has_waiters = mutex.lock & futex_has_waiters;
	return mutex.owner;
}

static bool fits_plain_mutex(const struct mutex *mutex, const struct futex_wait *futex)
{
	uint32_t state_bits = mutex->kind & KIND_PROTECTS ? BELOW_CEILING : UINT32_MAX;
	bool counts = (mutex->kind & KIND_TYPE) == TYPE_RECURSIVE || mutex->kind & KIND_PROTECTS;

	return (futex->expected & state_bits) == CONTENDED && (mutex->lock & state_bits) <= CONTENDED &&
	       (mutex->lock & state_bits) && mutex->owner && mutex->owner <= FUTEX_MAX_TID && mutex->users &&
	       (counts || !mutex->count) && futex->shared == !!(mutex->kind & SHARED_FLAG);
}

/* One that is just changing hands has no owner, and fits only as a bare lock. */
static bool fits_mutex(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock)
{
	bool inherits = futex->operation == FUTEX_OPERATION_LOCK_PI;
	struct mutex mutex;

	if (!read_mutex(process, futex->address, &mutex) || inherits != !!(mutex.kind & KIND_INHERITS) ||
	    (futex->operation == FUTEX_OPERATION_WAIT_BITSET && !futex->timed))
		return false;
	lock->shared = mutex.kind & SHARED_FLAG && !(mutex.kind & KIND_ROBUST);
	if (!(mutex.kind & (KIND_ROBUST | KIND_INHERITS))) {
		lock->owner = mutex.owner;
		/* Its users are the owner, and those who wait on a condition with it. */
		return fits_plain_mutex(&mutex, futex) && (futex->shared || mutex.users <= process->threads.count + 1);
	}
	/* A robust one is always marked as shared, and the kernel takes it from an owner that exits. */
	lock->shared |= mutex.kind & KIND_ROBUST;
	lock->owner = mutex.lock & futex_tid_bits;
	return lock->owner <= FUTEX_MAX_TID && (inherits || (futex->expected & futex_has_waiters && futex->shared));
}

static bool is_bare_lock(const struct futex_wait *futex)
{
	return futex->expected == CONTENDED && futex->operation == FUTEX_OPERATION_WAIT && !futex->timed;
}

/* The lock of a FILE: the word, a count, and the descriptor of the owner. */
static bool fits_stream_lock(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock)
{
	uint64_t descriptor, field, owner;
	uint32_t words[2];

	if (!is_bare_lock(futex) || futex->shared || !futex_read_words(process, futex->address, words, 2) ||
	    !words[0] || words[0] > CONTENDED || words[1] > MAX_WAITERS ||
	    !memory_word(process, futex->address + sizeof words, &descriptor) || !mapping_at(process, descriptor) ||
	    !(field = glibc_find_tid_field(process, descriptor, GLIBC_DESCRIPTOR_REACH)) ||
	    !memory_uint(process, field, 4, &owner))
		return false;
	lock->owner = owner <= FUTEX_MAX_TID ? (uint32_t)owner : 0;
	lock->remark = "the lock of a FILE";
	return true;
}

/* malloc's, for one. */
static bool fits_bare_lock(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock)
{
	(void)process;
	lock->remark = "whose owner is not recorded";
	return is_bare_lock(futex);
}

/* Up to 2.42 the joiner waits on the ID, which the kernel clears. Since then it waits on a state further on. */
static bool fits_join(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock)
{
	enum {
		LAST_STATE = 3
	};
	uint64_t field = futex->shared ? glibc_find_tid_field(process, futex->address, 1) : 0, word, id;

	if (!field && futex->shared && futex->expected <= LAST_STATE)
		field = glibc_find_tid_field(process, futex->address - GLIBC_DESCRIPTOR_REACH, GLIBC_DESCRIPTOR_REACH);
	if (!field || !memory_uint(process, futex->address, 4, &word) || !memory_uint(process, field, 4, &id))
		return false;
	lock->owner = word && id <= FUTEX_MAX_TID ? (uint32_t)id : 0;
	lock->address = 0;
	return true;
}

/* pthread_rwlock_t. The writer follows the padding at once with 64-bit registers, and else one word later. */
enum {
	RWLOCK_READERS,
	RWLOCK_WRITERS,
	RWLOCK_PHASE_FUTEX,
	RWLOCK_WRITERS_FUTEX,
	RWLOCK_PADDING,
	RWLOCK_WRITER = 6,
	RWLOCK_WORDS = 8,

	READERS_WRITE_PHASE = 1,
	READERS_WRITE_LOCKED = 2,
	READERS_WAITING = 4,
	READERS_SHIFT = 3,
	FUTEX_HELD = 1,
	FUTEX_USED = 2,
};

/* Whether a thread would wait for this value in this one of the lock's words. */
static bool waits_in_rwlock(const uint32_t *words, unsigned index, uint32_t expected)
{
	uint32_t readers = words[RWLOCK_READERS];

	if (index == RWLOCK_READERS)
		return expected & readers & READERS_WAITING && readers & READERS_WRITE_LOCKED;
	if (expected == (FUTEX_HELD | FUTEX_USED))
		return readers & (index == RWLOCK_WRITERS_FUTEX ? READERS_WRITE_LOCKED : READERS_WRITE_PHASE);
	return expected == FUTEX_USED && index == RWLOCK_PHASE_FUTEX && readers & READERS_WRITE_LOCKED &&
	       readers >> READERS_SHIFT;
}

static bool fits_rwlock(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock)
{
	static const unsigned indices[] = {RWLOCK_WRITERS_FUTEX, RWLOCK_PHASE_FUTEX, RWLOCK_READERS};
	uint32_t words[RWLOCK_WORDS];

	for (size_t i = 0; i < COUNT_OF(indices); i++) {
		lock->address = futex->address - sizeof *words * indices[i];
		if (lock->address % process->encoding.word ||
		    !futex_read_words(process, lock->address, words, RWLOCK_WORDS) ||
		    words[indices[i]] != futex->expected || words[RWLOCK_PADDING] || words[RWLOCK_PADDING + 1] ||
		    (words[RWLOCK_PHASE_FUTEX] | words[RWLOCK_WRITERS_FUTEX]) > (FUTEX_HELD | FUTEX_USED) ||
		    words[RWLOCK_WRITERS] > MAX_WAITERS || words[RWLOCK_READERS] >> READERS_SHIFT > MAX_WAITERS ||
		    !waits_in_rwlock(words, indices[i], futex->expected))
			continue;
		uint32_t writer = words[RWLOCK_WRITER + !glibc_has_wide_locks(process->machine)];
		if (writer > FUTEX_MAX_TID)
			continue;
		lock->shared = futex->shared;
		if (words[RWLOCK_READERS] & READERS_WRITE_PHASE)
			lock->owner = writer;
		else
			lock->remark = "held by readers, which leave no record";
		return true;
	}
	return false;
}

/* pthread_cond_t begins with two positions in the sequence of waiters, of 64 bits each: of the next to come, above a
 * bit that tells the group it joins, and of the first of the older group. Its last words are these. */
enum {
	CONDITION_SIZES,
	CONDITION_OLDER_SIZE = 2,
	CONDITION_REFERENCES,
	CONDITION_SIGNALS, /* one for each group to wait on */
	CONDITION_TAIL_WORDS = 6,

	CONDITION_HEAD_WORDS = 4,
	CONDITION_MAX_WORDS = 12,
	OLDER_SIZE_SHIFT = 2,
	REFERENCES_SHIFT = 3,
};

/* Up to 2.40 the groups' references lie between, and the second position is above a bit too. Distributions that took
 * the change of 2.41 into older versions kept the room. */
static const struct condition_layout {
	uint8_t words;
	bool has_group_references;
} condition_layouts[] = {{CONDITION_MAX_WORDS, true}, {CONDITION_MAX_WORDS, false}, {CONDITION_MAX_WORDS - 2, false}};

static bool fits_condition_at(struct process *process, const struct futex_wait *futex, uint64_t address,
			      const struct condition_layout *layout)
{
	bool low = process->encoding.big_endian && glibc_has_wide_locks(process->machine);
	uint32_t words[CONDITION_MAX_WORDS];

	if (address % process->encoding.word || !futex_read_words(process, address, words, layout->words))
		return false;
	const uint32_t *between = words + CONDITION_HEAD_WORDS, *tail = words + layout->words - CONDITION_TAIL_WORDS;
	uint32_t waiters = tail[CONDITION_REFERENCES] >> REFERENCES_SHIFT;
	uint32_t pending = ((words[low] >> 1) - (words[2 + low] >> layout->has_group_references)) & INT32_MAX;
	/* The size of the newer group counts those who gave up, downwards. */
	uint32_t newer =
		pending - (tail[CONDITION_OLDER_SIZE] >> OLDER_SIZE_SHIFT) + tail[CONDITION_SIZES + (words[low] & 1)];
	if (!waiters || waiters > MAX_WAITERS || (tail[CONDITION_REFERENCES] & 1) != futex->shared || !pending ||
	    newer > waiters || words[!low] - words[2 + !low] > MAX_WAITERS)
		return false;
	/* Until the groups first change places, the older one is empty and begins at 0, and all wait in group 0. */
	if (!(tail[CONDITION_OLDER_SIZE] >> OLDER_SIZE_SHIFT) && (words[2 + low] || words[low] & 1))
		return false;
	if (!layout->has_group_references)
		return between == tail || !(between[0] | between[1]);
	uint64_t referenced = (uint64_t)(between[0] >> 1) + (between[1] >> 1);
	return !futex->expected && referenced && referenced <= waiters;
}

static bool fits_condition(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock)
{
	for (size_t i = 0; i < COUNT_OF(condition_layouts); i++)
		for (unsigned group = 0; group < 2; group++) {
			unsigned index =
				condition_layouts[i].words - (unsigned)CONDITION_TAIL_WORDS + CONDITION_SIGNALS + group;
			lock->address = futex->address - sizeof(uint32_t) * index;
			if (fits_condition_at(process, futex, lock->address, &condition_layouts[i]))
				return true;
		}
	return false;
}

/* sem_t. Where 64 bits can be changed at once, the value and the number of waiters are the halves of one number. */
static bool fits_semaphore(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock)
{
	bool joined = !futex->expected, value_is_second = joined && process->encoding.big_endian;
	uint32_t words[4];

	lock->address = futex->address - (value_is_second ? sizeof *words : 0);
	if (futex->expected > 1 || lock->address % process->encoding.word ||
	    joined != glibc_has_wide_locks(process->machine) || !futex_read_words(process, lock->address, words, 4))
		return false;
	uint32_t waiters = words[joined ? !value_is_second : 3];
	return words[value_is_second] == futex->expected && waiters && waiters <= MAX_WAITERS &&
	       words[joined ? 2 : 1] == (futex->shared ? SHARED_FLAG : 0);
}

/* pthread_barrier_t: how many have ever come in, how many of those have been let through, and how many it takes. */
static bool fits_barrier(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock)
{
	enum {
		IN,
		ROUND,
		COUNT,
		SHARED,
		OUT,
		WORDS
	};
	uint32_t words[WORDS];

	lock->address = futex->address - sizeof *words * ROUND;
	if (futex->operation != FUTEX_OPERATION_WAIT || futex->timed ||
	    !futex_read_words(process, lock->address, words, WORDS) || words[ROUND] != futex->expected ||
	    words[IN] <= words[ROUND] || words[IN] - words[ROUND] >= words[COUNT] || words[COUNT] > MAX_WAITERS ||
	    words[ROUND] % words[COUNT] || words[OUT] > words[ROUND] ||
	    words[SHARED] != (futex->shared ? SHARED_FLAG : 0))
		return false;
	lock->remark = arena_printf(process->arena, "which %" PRIu32 " of %" PRIu32 " threads have reached",
				    words[IN] - words[ROUND], words[COUNT]);
	return true;
}

/* pthread_once_t: a count of forks above two bits of state. */
static bool fits_once(struct process *process, const struct futex_wait *futex, struct glibc_lock *lock)
{
	enum {
		STATE_BITS = 3,
		IN_PROGRESS = 1,
	};

	(void)process;
	lock->remark = "whose thread is not recorded";
	return futex->operation == FUTEX_OPERATION_WAIT && !futex->timed && !futex->shared &&
	       (futex->expected & STATE_BITS) == IN_PROGRESS;
}

const struct glibc_shape glibc_shapes[] = {
	{"join", fits_join, .uses_bitset = true},
	{"mutex", fits_mutex, .weak = false},
	{"mutex", fits_stream_lock, .weak = false},
	{"rwlock", fits_rwlock, .uses_bitset = true},
	{"condition", fits_condition, .uses_bitset = true},
	{"semaphore", fits_semaphore, .uses_bitset = true},
	{"barrier", fits_barrier, .weak = false},
	{"once", fits_once, .weak = true},
	{"mutex", fits_bare_lock, .weak = true},
	{0},
};
