#include "report/wait.h"

#include <inttypes.h>
#include <string.h>

static const char *name_lock(struct arena *arena, const struct wait *wait)
{
	const char *noun = strcmp(wait->kind, "once") == 0 ? "one-time initialization" : wait->kind;

	if (strcmp(wait->kind, "gil") == 0)
		return "the GIL";
	if (wait->name)
		return arena_printf(arena, "the %s %s", noun, wait->name);
	if (wait->address)
		return arena_printf(arena, "the %s at 0x%" PRIx64, noun, wait->address);
	return arena_printf(arena, "%s %s", strchr("aeiu", *noun) ? "an" : "a", noun);
}

const char *wait_phrase(struct arena *arena, const struct wait *wait, int32_t waiter)
{
	bool is_join = strcmp(wait->kind, "join") == 0;
	const char *phrase = is_join ? "to join" : arena_printf(arena, "for %s", name_lock(arena, wait));

	if (!wait->owner)
		phrase = is_join ? "to join a thread" : phrase;
	else if (wait->owner == waiter)
		phrase = arena_printf(arena, is_join ? "%s itself" : "%s, which it holds itself", phrase);
	else
		phrase = arena_printf(arena, is_join ? "%s thread %" PRId32 : "%s, held by %" PRId32, phrase,
				      wait->owner);
	if (wait->owner_exited)
		phrase = arena_printf(arena, "%s, which has exited", phrase);
	else if (wait->owner_place && wait->owner != waiter)
		phrase = arena_printf(arena, "%s (%s)", phrase, wait->owner_place);
	if (wait->remark)
		phrase = arena_printf(arena, "%s, %s", phrase, wait->remark);
	return wait->timed ? arena_printf(arena, "%s, with a time limit", phrase) : phrase;
}
