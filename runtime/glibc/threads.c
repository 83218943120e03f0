/* The layout differs with the version and the machine, but this part has one shape throughout:
 *
 *   the links of a list of all threads | the ID | up to three words | the robust list's offset of a mutex's word
 */
#include "runtime/glibc/threads.h"

#include "process/signals.h"

enum {
	MAX_DISTANCE_TO_OFFSET = 24,
	MAX_DESCRIPTOR_SIZE = 2560,
};

static bool is_tid_field(struct process *process, uint64_t address)
{
	/* x32 has the mutex of 64-bit machines, with shorter links. */
	static const int32_t offsets[] = {-32, -20, -24, -28};
	uint64_t word = process->encoding.word, links = address - 2 * word, value, next, back;
	bool has_offset = false;

	for (uint64_t at = address + 2 * word; !has_offset && at <= address + MAX_DISTANCE_TO_OFFSET; at += word)
		for (size_t i = 0; i < COUNT_OF(offsets) && memory_word(process, at, &value); i++)
			has_offset |= (word == 4 ? (int32_t)value : (int64_t)value) == offsets[i];
	return has_offset && memory_word(process, links, &next) && memory_word(process, next + word, &back) &&
	       back == links;
}

uint64_t glibc_find_tid_field(struct process *process, uint64_t start, uint64_t size)
{
	uint64_t word = process->encoding.word;

	for (uint64_t into = -start % word; into < size; into += word)
		if (is_tid_field(process, start + into))
			return start + into;
	return 0;
}

/* The descriptor lies at the thread pointer or, where the TLS does, just below it. */
static uint64_t own_id(struct process *process, const struct thread *thread)
{
	uint64_t pointer = thread_pointer(process, thread), id;
	uint64_t field = pointer ? glibc_find_tid_field(process, pointer, GLIBC_DESCRIPTOR_REACH) : 0;

	if (pointer && !field)
		field = glibc_find_tid_field(process, pointer - MAX_DESCRIPTOR_SIZE, MAX_DESCRIPTOR_SIZE);
	return field && memory_uint(process, field, 4, &id) ? id : 0;
}

static void compare_ids(struct glibc_ids *ids)
{
	struct process *process = ids->process;

	ids->compared = true;
	vec_each (thread, &process->threads) {
		uint64_t id = own_id(process, thread);
		ids->agree = id == (uint32_t)thread->tid && !ids->differ;
		if (ids->agree)
			return;
		if (id) {
			ids->differ = true;
			map_put(process->arena, &ids->by_own, id, thread);
		}
	}
	/* The kernel writes a core from inside. */
	ids->agree = !process->machine->thread_pointer.note && signals_dumps_core(process->signal.number);
}

const struct thread *glibc_thread_of_id(struct glibc_ids *ids, uint32_t id)
{
	if (!ids->compared) {
		vec_each (thread, &ids->process->threads)
			map_put(ids->process->arena, &ids->listed, (uint32_t)thread->tid, thread);
		compare_ids(ids);
	}
	return map_get(ids->differ ? &ids->by_own : &ids->listed, id);
}
