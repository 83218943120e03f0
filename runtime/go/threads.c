#include "runtime/go/threads.h"

/* Words of a struct g. Its struct gobuf lost a word before the link register in Go 1.25. */
enum {
	G_STACK_LOW,
	G_STACK_HIGH,
	G_THREAD = 6,
	G_SP,
	G_PC,
	G_LINK_SHORT = G_SP + 4,
	G_LINK_LONG,
};

/* A struct m has g0, a gobuf, 12 bytes and padding, and gsignal. Then come 12 words and a signal mask, and curg. */
enum {
	M_SYSTEM_G,
	LONG_GOBUF_WORDS = 7,
	BYTES_BEFORE_SIGNAL_G = 12,
	LAST_SIGNAL_G_WORD = 12,
	WORDS_BEFORE_CURRENT_G = 13,
	SIGNAL_MASK_SIZE = 8,
};

enum {
	SEARCHED_STACK = 4096 /* on each side of sp */
};

static uint64_t field(struct process *process, uint64_t record, uint64_t index)
{
	uint64_t value;

	return record && memory_word(process, record + index * process->encoding.word, &value) ? value : 0;
}

static bool stack_holds(struct process *process, uint64_t g, uint64_t sp)
{
	return field(process, g, G_STACK_LOW) <= sp && sp < field(process, g, G_STACK_HIGH);
}

static bool is_thread(struct process *process, uint64_t m)
{
	return m && field(process, field(process, m, M_SYSTEM_G), G_THREAD) == m;
}

static bool read_thread(struct process *process, uint64_t m, uint64_t sp, struct go_thread *thread)
{
	uint64_t word = process->encoding.word, signal_g = 1 + LONG_GOBUF_WORDS;

	if (!is_thread(process, m))
		return false;
	while (field(process, field(process, m, signal_g), G_THREAD) != m)
		if (++signal_g > LAST_SIGNAL_G_WORD)
			return false;
	bool long_gobuf = signal_g * word >= (1 + LONG_GOBUF_WORDS) * word + BYTES_BEFORE_SIGNAL_G;
	uint64_t system = field(process, m, M_SYSTEM_G);
	uint64_t current = field(process, m + SIGNAL_MASK_SIZE, signal_g + WORDS_BEFORE_CURRENT_G);

	*thread = (struct go_thread){
		.g = current,
		.system_sp = field(process, system, G_SP),
		.has_goroutine = field(process, current, G_THREAD) == m,
		.context = {field(process, current, G_SP), field(process, current, G_PC),
			    field(process, current, long_gobuf ? G_LINK_LONG : G_LINK_SHORT)},
	};
	if (thread->has_goroutine && stack_holds(process, current, sp))
		return true;
	thread->g = system;
	thread->on_system_stack = true;
	return stack_holds(process, system, sp);
}

static bool try_pointer(struct process *process, uint64_t pointer, uint64_t sp, struct go_thread *thread)
{
	return read_thread(process, field(process, pointer, G_THREAD), sp, thread) ||
	       read_thread(process, pointer, sp, thread);
}

bool go_thread_find(struct process *process, uint64_t sp, uint64_t hint, struct go_thread *thread)
{
	if (try_pointer(process, hint, sp, thread))
		return true;
	/* i386 has no register for g. Any pointer to it will do, even a stale one, as the stack's bounds prove it. */
	for (uint64_t distance = 0; distance < SEARCHED_STACK; distance += process->encoding.word)
		if (try_pointer(process, field(process, sp + distance, 0), sp, thread) ||
		    try_pointer(process, field(process, sp - distance, 0), sp, thread))
			return true;
	return false;
}

/* It saves the goroutine and the depth of its stack side by side, in an order that depends on the architecture. */
uint64_t go_thread_saved_sp(struct process *process, uint64_t address, uint64_t size)
{
	uint64_t word = process->encoding.word;

	for (uint64_t left = size; left >= word; left -= word) {
		uint64_t at = address + left - word, g = field(process, at, 0), high = field(process, g, G_STACK_HIGH);
		if (!is_thread(process, field(process, g, G_THREAD)))
			continue;
		uint64_t depths[] = {field(process, at - word, 0), field(process, at + word, 0)};
		for (size_t i = 0; i < COUNT_OF(depths); i++)
			if (depths[i] && stack_holds(process, g, high - depths[i]))
				return high - depths[i];
	}
	return 0;
}

bool go_is_parked(struct process *process, uint64_t g, uint64_t sp)
{
	return stack_holds(process, g, sp) && !field(process, g, G_THREAD);
}

uint64_t go_stack_depth(struct process *process, uint64_t g, uint64_t sp)
{
	return stack_holds(process, g, sp) ? field(process, g, G_STACK_HIGH) - sp : 0;
}
