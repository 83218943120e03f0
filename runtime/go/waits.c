#include "runtime/go/waits.h"

#include "base/text.h"
#include "symbolize/data_symbols.h"

#include <inttypes.h>

enum {
	SEARCHED_WORDS = 32 /* the frames of gopark and semacquire1 */
};

/* Go 1.20 began to tell these apart. Until then, all are "semacquire". */
static const struct {
	const char *state, *kind;
	uint8_t semaphore_at;
} locks[] = {
	{"sync.Mutex.Lock", "mutex", 4},      {"sync.RWMutex.Lock", "rwlock", 8},
	{"sync.RWMutex.RLock", "rwlock", 12}, {"sync.WaitGroup.Wait", "waitgroup", 8},
	{"semacquire", "semaphore", 0},
};

static const char *describe_channel(const struct go *go, uint64_t channel)
{
	const struct go_layout *layout = go->layout;
	uint64_t room = layout->channel.qcount == GO_NO_FIELD ? 0 : go_word(go, channel, layout->channel.dataqsiz);

	return room ? arena_printf(go->process->arena, "which holds %" PRIu64 " of %" PRIu64,
				   go_word(go, channel, layout->channel.qcount), room)
		    : NULL;
}

static const struct wait *share(struct go_waits *waits, const char *kind, uint64_t address)
{
	struct process *process = waits->go->process;
	struct wait *wait = map_get(&waits->by_address, address);

	if (wait && strcmp(wait->kind, kind) == 0)
		return wait;
	wait = arena_new(process->arena, struct wait);
	*wait = (struct wait){.kind = kind, .address = address, .name = data_symbols_name(process, address)};
	if (strcmp(kind, "channel") == 0)
		wait->remark = describe_channel(waits->go, address);
	map_put(process->arena, &waits->by_address, address, wait);
	return wait;
}

/* A record (sudog) that has been put back keeps its goroutine, but not its semaphore. */
static uint64_t semaphore_of_record(const struct go *go, uint64_t record, uint64_t g)
{
	return go_word(go, record, go->layout->sudog.g) == g ? go_word(go, record, go->layout->sudog.elem) : 0;
}

/* Before Go 1.26, only semacquire1's frame leads from the goroutine to its record. */
static uint64_t find_semaphore(struct go_waits *waits, const struct go_waiter *waiter)
{
	const struct go *go = waits->go;
	uint64_t word = go->process->encoding.word, size = SEARCHED_WORDS * word;
	uint64_t semaphore = semaphore_of_record(go, waiter->waiting, waiter->g);

	for (uint64_t tried = 0; !semaphore && tried < size; tried += word) {
		uint64_t slot = (waits->record_slot + tried) % size, record = go_word(go, waiter->sp, slot);
		/* Records are on the heap. */
		if (waiter->sp + slot >= waiter->stack_end || (waiter->sp <= record && record < waiter->stack_end))
			continue;
		semaphore = semaphore_of_record(go, record, waiter->g);
		if (semaphore)
			waits->record_slot = slot;
	}
	return semaphore;
}

const struct wait *go_wait_of(struct go_waits *waits, const struct go_waiter *waiter)
{
	const struct go *go = waits->go;
	const struct go_layout *layout = go->layout;

	if (text_begins_with(waiter->state, "chan ")) {
		uint64_t channel = go_word(go, waiter->waiting, layout->sudog.g) == waiter->g
					   ? go_word(go, waiter->waiting, layout->sudog.c)
					   : 0;
		return channel ? share(waits, "channel", channel) : NULL;
	}
	for (size_t i = 0; i < COUNT_OF(locks); i++) {
		uint64_t semaphore = strcmp(waiter->state, locks[i].state) == 0 ? find_semaphore(waits, waiter) : 0;
		if (semaphore)
			return share(waits, locks[i].kind, semaphore - locks[i].semaphore_at);
	}
	return NULL;
}
