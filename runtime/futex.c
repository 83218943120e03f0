#include "runtime/futex.h"

enum {
	MAX_WAITING_FRAMES = 12, /* with those that are inlined */

	OPERATION_WAIT = 0,
	OPERATION_LOCK_PI = 6,
	OPERATION_WAIT_BITSET = 9,
	OPERATION_LOCK_PI2 = 13,
	FLAG_PRIVATE = 128,
	FLAG_REALTIME = 256,
};

enum {
	ARG_ADDRESS,
	ARG_OPERATION,
	ARG_EXPECTED,
	ARG_TIMEOUT,
	ARG_BITSET = 5,
};

/* A timed wait that was interrupted before goes on as restart_syscall, with the arguments still in their registers.
 * So do poll and the sleeps, which have no such second argument or no such last one. */
static bool is_restarted_wait(const struct report_syscall *call)
{
	return strcmp(call->name, "restart_syscall") == 0 && call->args[ARG_TIMEOUT] &&
	       (call->args[ARG_OPERATION] & ~(uint64_t)(FLAG_PRIVATE | FLAG_REALTIME)) == OPERATION_WAIT_BITSET &&
	       (uint32_t)call->args[ARG_BITSET] == UINT32_MAX;
}

bool futex_wait_of(const struct task *task, struct futex_wait *futex)
{
	const struct report_syscall *call = task->report.syscall;

	if (!call || !call->name || !(call->known & 1 << ARG_ADDRESS) ||
	    (strcmp(call->name, "futex") != 0 && strcmp(call->name, "futex_time64") != 0 && !is_restarted_wait(call)))
		return false;
	uint32_t operation = (uint32_t)call->args[ARG_OPERATION];
	*futex = (struct futex_wait){.address = call->args[ARG_ADDRESS],
				     .expected = (uint32_t)call->args[ARG_EXPECTED],
				     .shared = !(operation & FLAG_PRIVATE),
				     .timed = call->args[ARG_TIMEOUT] || !(call->known & 1 << ARG_TIMEOUT)};
	switch (operation & ~(uint32_t)(FLAG_PRIVATE | FLAG_REALTIME)) {
	case OPERATION_WAIT:
		futex->operation = FUTEX_OPERATION_WAIT;
		return true;
	case OPERATION_WAIT_BITSET:
		futex->operation = FUTEX_OPERATION_WAIT_BITSET;
		return true;
	case OPERATION_LOCK_PI:
	case OPERATION_LOCK_PI2:
		futex->operation = FUTEX_OPERATION_LOCK_PI;
		return true;
	default:
		return false;
	}
}

/* The entry for the site's function, or the list's end. Thousands of threads stand at the same few sites. */
static const struct waiting_function *entry_for(struct process *process, const struct report_site *site,
						const struct waiting_function *known)
{
	struct map *by_site = map_get(&process->waiting_functions, (uintptr_t)known);

	if (!by_site) {
		by_site = arena_new(process->arena, struct map);
		map_put(process->arena, &process->waiting_functions, (uintptr_t)known, by_site);
	}
	const struct waiting_function *entry = map_get(by_site, (uintptr_t)site);
	if (entry)
		return entry;
	for (entry = known; entry->name && !(site->function && strstr(site->function, entry->name));)
		entry++;
	map_put(process->arena, by_site, (uintptr_t)site, (void *)entry);
	return entry;
}

const char *futex_kind_by_frames(struct process *process, const struct task *task, const struct waiting_function *known,
				 unsigned roles)
{
	const char *kind = NULL;

	for (size_t i = 0; i < task->native.count && i < MAX_WAITING_FRAMES; i++) {
		const struct report_frame *frame = &task->native.at[i];
		/* What a signal interrupted waits no longer. */
		if (frame->trampoline || frame->after_gap || (roles && !(frame->site->roles & roles)))
			break;
		const struct waiting_function *entry = entry_for(process, frame->site, known);
		if (entry->name)
			kind = entry->kind;
		else if (kind && !frame->site->inlined)
			break;
	}
	return kind;
}

bool futex_read_words(struct process *process, uint64_t address, uint32_t *words, size_t count)
{
	if (address % sizeof *words || memory_read(process, address, words, count * sizeof *words) != MEMORY_PRESENT)
		return false;
	for (size_t i = 0; i < count; i++)
		words[i] =
			(uint32_t)decode_uint((const uint8_t *)&words[i], sizeof *words, process->encoding.big_endian);
	return true;
}
