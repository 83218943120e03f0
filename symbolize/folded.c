#include "symbolize/folded.h"

#include "base/text.h"
#include "symbolize/call_sites.h"
#include "symbolize/demangle.h"
#include "symbolize/symbols.h"

/* A C library defines __libc_free once, and exports it as free and cfree. */
static bool has_only_aliases(const struct place *place, const struct location *shown)
{
	return text_begins_with(shown->function, "__") && !demangle_is_mangled(place->symbol);
}

const struct place *folded_called(struct process *process, const struct place *place, uint64_t return_address)
{
	struct call_target target;

	if (!call_sites_target(process, return_address, &target))
		return NULL;
	const struct location *shown = &place->locations[place->count - 1];
	if (shown->function && (strcmp(shown->function, target.function) == 0 || has_only_aliases(place, shown)))
		return place;
	if (symbols_address(process, place->module, target.symbol) != place->symbol_start)
		return NULL;
	struct place *other = arena_copy(process->arena, place, sizeof *place);
	other->symbol = target.symbol;
	other->count = 1;
	other->locations = arena_new(process->arena, struct location);
	*other->locations = (struct location){.function = target.function, .language = shown->language};
	return other;
}
