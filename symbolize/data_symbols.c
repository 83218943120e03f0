#include "symbolize/data_symbols.h"

#include "elf/symbol_table.h"
#include "symbolize/demangle.h"
#include "symbolize/symbols.h"

#include <inttypes.h>

enum {
	MAX_INNER_SYMBOLS = 16 /* that stand between a variable's start and an address in it */
};

struct data_symbols {
	VEC(struct data_symbol) sorted;
};

struct module *data_symbols_module(const struct process *process, uint64_t address)
{
	const struct mapping *mapping = mapping_at(process, address);

	if (!mapping || mapping->module)
		return mapping ? mapping->module : NULL;
	struct module *module = mapping > process->memory.mappings.at ? mapping[-1].module : NULL;
	if (module)
		vec_each (segment, &module->segments)
			if (segment->type == PT_LOAD &&
			    address - module->bias - segment->address < segment->memory_size)
				return module;
	return NULL;
}

static const struct data_symbols *sorted_symbols(struct process *process, struct module *module)
{
	struct data_symbols **slot = symbols_data_slot(process, module);
	const struct symbol_table *tables = symbols_tables(process, module);

	if (*slot)
		return *slot;
	struct data_symbols *symbols = arena_new(process->arena, struct data_symbols);
	for (const struct symbol_table *table = tables; table < tables + SYMBOLS_TABLES; table++) {
		for (size_t index = 0; index < table->count; index++) {
			struct symbol symbol = symbol_table_entry(table, index);
			if (symbol.type == STT_OBJECT && symbol.size && symbol.section != SHN_UNDEF &&
			    symbol.section != SHN_ABS)
				vec_push(process->arena, &symbols->sorted,
					 (struct data_symbol){module->bias + symbol.start, symbol.size,
							      symbol_table_name(table, &symbol)});
		}
	}
	vec_sort_by_key(process->arena, &symbols->sorted);
	return *slot = symbols;
}

const struct data_symbol *data_symbols_at(struct process *process, uint64_t address)
{
	struct module *module = data_symbols_module(process, address);
	const struct data_symbol *best = NULL;

	if (!module)
		return NULL;
	const struct data_symbols *symbols = sorted_symbols(process, module);
	size_t below = vec_count_up_to(&symbols->sorted, address);
	for (size_t back = 1; back <= below && back <= MAX_INNER_SYMBOLS; back++) {
		const struct data_symbol *symbol = &symbols->sorted.at[below - back];
		if (address - symbol->start >= symbol->size || !*symbol->name || *symbol->name == '.')
			continue;
		/* Of aliases, programmers know the one with the fewest underscores. */
		if (!best || (symbol->start == best->start && strspn(symbol->name, "_") < strspn(best->name, "_")))
			best = symbol;
	}
	return best;
}

const char *data_symbols_name(struct process *process, uint64_t address)
{
	const struct data_symbol *symbol = data_symbols_at(process, address);

	if (!symbol)
		return NULL;
	const char *name = demangle_function(process->arena, symbol->name), *dot = strrchr(name, '.');
	/* gcc numbers the static variables of functions. */
	if (dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")])
		name = arena_string(process->arena, name, (size_t)(dot - name));
	return address == symbol->start ? name
					: arena_printf(process->arena, "%s+%" PRIu64, name, address - symbol->start);
}
