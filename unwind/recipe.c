#include "unwind/recipe.h"

#include "unwind/code.h"
#include "unwind/signal.h"
#include "unwind/tables.h"

/* Interpreters that are generated at run time, such as HotSpot's, push a return address and jump. */
static bool may_be_behind_call(struct walker *walker, const struct registers *registers)
{
	struct call_site call;
	uint8_t byte;

	return !walker->arch->decoder || !module_at(walker->process, registers->pc - 1) ||
	       code_call_before(walker->code, registers->pc, registers->alternate_mode, &call) ||
	       !memory_read_some(walker->process, registers->pc - 1, &byte, 1);
}

const struct recipe *recipe_for(struct walker *walker, const struct registers *registers)
{
	struct map *recipes = &walker->recipes[registers->interrupted];
	struct recipe *recipe = map_get(recipes, registers->pc);

	if (recipe)
		return recipe;
	uint64_t address = registers_lookup_address(registers);
	recipe = arena_new(walker->process->arena, struct recipe);
	recipe->trampoline = signal_trampoline_at(walker->process, registers);
	recipe->is_code = recipe->trampoline || memory_is_code(walker->process, address);
	if (recipe->is_code && !recipe->trampoline)
		recipe->tables = tables_find(walker, address, registers->interrupted);
	recipe->behind_call = recipe->is_code && !registers->interrupted && may_be_behind_call(walker, registers);
	const struct table_row *tables = &recipe->tables;
	recipe->is_ordinary = recipe->behind_call && !recipe->trampoline && !tables->needs_registers;
	if (recipe->is_ordinary && tables->row && tables->method == METHOD_CFI && !tables->row_key)
		recipe->plain_row = plain_row_of(walker->process->machine, tables->row);
	map_put(walker->process->arena, recipes, registers->pc, recipe);
	return recipe;
}
