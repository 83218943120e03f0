#include "symbolize/symbolize.h"

#include "symbolize/debug_info.h"
#include "symbolize/demangle.h"
#include "symbolize/locations.h"
#include "symbolize/plt.h"
#include "symbolize/symbols.h"

static void name_places(struct core *core, struct module *module, struct place *places, size_t count)
{
	uint64_t *addresses = arena_array(core->arena, count, uint64_t);
	struct code_symbol *symbols = arena_array(core->arena, count, struct code_symbol);

	for (size_t i = 0; i < count; i++)
		addresses[i] = places[i].address;
	symbols_cover(core, module, addresses, count, symbols);
	for (size_t i = 0; i < count; i++) {
		struct place *place = &places[i];
		place->symbol = symbols[i].name ? symbols[i].name : plt_name(core, module, place->address);
		place->symbol_start = symbols[i].start;
		if (place->symbol)
			place->locations->function = demangle_function(core->arena, place->symbol);
	}
}

void symbolize_start(struct core *core, const struct symbolize_options *options)
{
	if (options->cache && !core->cache)
		core->cache = cache_open(core->arena, options->cache, CACHE_LIMIT);
}

void symbolize_places(struct core *core, const struct symbolize_options *options, struct place *places, size_t count)
{
	symbolize_start(core, options);
	for (size_t i = 0; i < count; i++) {
		if (!places[i].module)
			places[i].module = module_at(core, places[i].address);
		places[i].locations = arena_new(core->arena, struct location);
		places[i].count = 1;
	}
	for (size_t first = 0, end = 0; first < count; first = end) {
		struct module *module = places[first].module;
		while (end < count && places[end].module == module)
			end++;
		if (!module)
			continue;
		name_places(core, module, places + first, end - first);
		if (!options->names_only)
			locations_add(core, places + first, end - first);
	}
}
