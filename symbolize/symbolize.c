#include "symbolize/symbolize.h"

#include "elf/image.h"
#include "symbolize/debug_info.h"
#include "symbolize/demangle.h"
#include "symbolize/locations.h"
#include "symbolize/plt.h"
#include "symbolize/symbols.h"

enum {
	LARGE_SEGMENT = 256 << 10,
	MANY_PLACES = 32,
};

/* The walk is over, and each of its frames has left pages of code and of tables resident. DWARF is about to add its
 * own. */
static void forget_code(const struct image *image)
{
	if (image)
		vec_each (segment, &image->segments)
			if (segment->type == PT_LOAD && segment->file_size >= LARGE_SEGMENT)
				image_forget(image, image_segment_bytes(image, segment));
}

static void name_places(struct process *process, struct module *module, struct place *places, size_t count)
{
	uint64_t *addresses = arena_array(process->arena, count, uint64_t);
	struct code_symbol *symbols = arena_array(process->arena, count, struct code_symbol);

	for (size_t i = 0; i < count; i++)
		addresses[i] = places[i].address;
	symbols_cover(process, module, addresses, count, symbols);
	for (size_t i = 0; i < count; i++) {
		struct place *place = &places[i];
		place->symbol = symbols[i].name ? symbols[i].name : plt_name(process, module, place->address);
		place->symbol_start = symbols[i].start;
		if (place->symbol)
			place->locations->function = demangle_function(process->arena, place->symbol);
		/* A constructor's variants have one name. */
		const char *twin = symbols[i].twin ? demangle_function(process->arena, symbols[i].twin) : NULL;
		if (twin && strcmp(twin, place->locations->function) != 0)
			place->twin = twin;
	}
}

void symbolize_start(struct process *process, const struct symbolize_options *options)
{
	if (options->cache && !process->cache)
		process->cache = cache_open(process->arena, options->cache, CACHE_LIMIT);
}

void symbolize_places(struct process *process, const struct symbolize_options *options, struct place *places,
		      size_t count)
{
	symbolize_start(process, options);
	for (size_t i = 0; i < count; i++) {
		if (!places[i].module)
			places[i].module = module_at(process, places[i].address);
		places[i].locations = arena_new(process->arena, struct location);
		places[i].count = 1;
	}
	if (!options->names_only)
		locations_expect(process, places, count);
	for (size_t first = 0, end = 0; first < count; first = end) {
		struct module *module = places[first].module;
		while (end < count && places[end].module == module)
			end++;
		if (!module)
			continue;
		if (!options->names_only && end - first >= MANY_PLACES)
			forget_code(module->image);
		name_places(process, module, places + first, end - first);
		if (!options->names_only)
			locations_add(process, places + first, end - first);
	}
}
