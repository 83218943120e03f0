#include "report/build/foreign_names.h"

#include "elf/image.h"
#include "symbolize/demangle.h"
#include "symbolize/symbols.h"

/* MiniDebugInfo is part of the binary. */
static bool is_in_binary(struct process *process, struct module *module, const char *symbol)
{
	const struct image *image = module->image, *debug = module->debug_image;
	uint64_t address;

	if (!image || image->symtab || !debug || debug->path == image->path)
		return true;
	symbols_exported(process, module, &symbol, 1, &address);
	return address;
}

void foreign_names_add(struct builder *builder, const struct place *place, struct report_site *site)
{
	const char *linkage = place->locations[place->count - 1].linkage_name;
	const char *symbol =
		place->symbol ? arena_string(builder->arena, place->symbol, strcspn(place->symbol, "@")) : NULL;

	site->linkage_name = linkage && !demangle_is_mangled(linkage) ? linkage : NULL;
	if (symbol && place->module && is_in_binary(builder->process, place->module, symbol))
		site->binary_name = demangle_with_parameters(builder->arena, symbol);
}
