#include "runtime/runtimes.h"

struct runtimes *runtimes_open(struct core *core, const char *perf_map, const char *core_path)
{
	struct runtimes *runtimes = arena_new(core->arena, struct runtimes);

	runtimes->core = core;
	runtimes->jit = jit_open(core, perf_map, core_path);
	return runtimes;
}

bool runtimes_go_function(struct runtimes *runtimes, uint64_t address, struct go_function *function)
{
	struct core *core = runtimes->core;
	struct module *module = module_at(core, address);

	if (!module)
		return false;
	struct go_table *table = map_get(&runtimes->go_tables, (uintptr_t)module);
	if (!table) {
		table = arena_new(core->arena, struct go_table);
		go_table_open(core, module, table);
		map_put(core->arena, &runtimes->go_tables, (uintptr_t)module, table);
	}
	return table->text && go_table_find(table, address, function);
}

bool runtimes_begin_place(struct runtimes *runtimes, bool names_only, struct place *place)
{
	struct go_function function;

	if (runtimes_go_function(runtimes, place->address, &function)) {
		go_name_place(&function, names_only, place);
		return true;
	}
	place->module = jit_code_at(runtimes->jit, place->address)->object;
	return false;
}

void runtimes_finish_place(struct runtimes *runtimes, struct place *place)
{
	struct jit *jit = runtimes->jit;
	const struct jit_code *code = jit_code_at(jit, place->address);
	struct location *location = &place->locations[place->count - 1];

	if (!location->function && memory_is_code(runtimes->core, place->address))
		location->function = code->name ?: jit_perf_name(jit, place->address);
	if (jit_is_generated(runtimes->core, place->address) &&
	    (code->object || code->end || code->name || jit_is_v8(jit, place->address)))
		place->module = jit_module(jit, place->address);
}
