#include "value/dwarf/scopes.h"

#include "symbolize/units.h"
#include "value/dwarf/die_type.h"
#include "value/dwarf/dw.h"

/* The declarations of one block, which are the level's from `first` on. */
struct block {
	struct process *process;
	struct level *level;
	size_t first;
	bool is_cut;
};

static void declare(struct block *block, Dwarf_Die *die)
{
	struct arena *arena = block->process->arena;
	struct level *level = block->level;
	int tag = dwarf_tag(die);

	if ((tag != DW_TAG_formal_parameter && tag != DW_TAG_variable) || dwarf_hasattr(die, DW_AT_declaration))
		return;
	/* An instance may list its variables in any order. Its origin has them as the source does. */
	struct declaration declaration = {.order = (uintptr_t)dw_origin(*die).addr,
					  .die = *die,
					  .name = dwarf_diename(die),
					  .is_argument = tag == DW_TAG_formal_parameter};
	block->is_cut |= level->declarations.count == SCOPES_MAX_VARIABLES;
	if (!declaration.name || block->is_cut)
		return;
	/* An origin's variable may have its instance in any block within. */
	vec_each (earlier, &level->declarations)
		if (earlier->order == declaration.order)
			return;
	declaration.type = die_type_name_of(arena, die);
	vec_push(arena, &level->declarations, declaration);
}

static void declare_children(struct block *block, Dwarf_Die *scope)
{
	Dwarf_Die child, member;

	dw_each_child (child, scope) {
		declare(block, &child);
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			dw_each_child (member, &child)
				declare(block, &member);
	}
}

void scopes_warn_of_limit(struct process *process)
{
	warnings_add(process->warnings, "a function has more variables than the limit of %d, and the rest are left out",
		     SCOPES_MAX_VARIABLES);
}

static void add_block(struct process *process, struct level *level, Dwarf_Die *scope)
{
	struct block block = {process, level, level->declarations.count, false};
	Dwarf_Die origin = dw_origin(*scope);

	declare_children(&block, scope);
	/* Static variables, and some that were optimized out, stand in the origin alone. */
	if (origin.addr != scope->addr)
		declare_children(&block, &origin);
	if (level->declarations.count > block.first)
		qsort(level->declarations.at + block.first, level->declarations.count - block.first,
		      sizeof(struct declaration), compare_keys);
	if (block.is_cut)
		scopes_warn_of_limit(process);
}

/* Compilers give the prologue a row of its own in the line table. */
static bool is_in_prologue(Dwarf_Die *unit, Dwarf_Die *function, uint64_t address)
{
	Dwarf_Addr entry, row;

	return dwarf_entrypc(function, &entry) == 0 && dwarf_lineaddr(dwarf_getsrc_die(unit, address), &row) == 0 &&
	       row == entry;
}

static bool is_call_at(Dwarf_Die *call, uint64_t pc, bool exact_pc)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address;

	return dwarf_formaddr(exact_pc ? dwarf_attr(call, DW_AT_call_pc, &attribute)
				       : dw_either(call, DW_AT_call_return_pc, DW_AT_low_pc, &attribute),
			      &address) == 0 &&
	       address == pc;
}

static bool find_call(Dwarf_Die *scope, uint64_t pc, bool exact_pc, Dwarf_Die *call)
{
	Dwarf_Die child;

	dw_each_child (child, scope) {
		int tag = dwarf_tag(&child);
		*call = child;
		if ((tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site) && is_call_at(call, pc, exact_pc))
			return true;
	}
	return false;
}

static void read_scopes(struct process *process, const struct activation *activation, struct scopes *scopes)
{
	uint64_t address = activation->pc - !activation->exact_pc;
	struct module *module = activation->object ?: module_at(process, address);
	Dwarf_Die dies[UNITS_MAX_DEPTH];

	if (!module || !units_dwarf(process, module))
		return;
	scopes->bias = module->bias;
	scopes->address = address - module->bias;
	scopes->module = module;
	size_t count = units_scopes_at(process, module, scopes->address, &scopes->unit, dies);
	if (!count)
		return;
	scopes->function = dies[0];
	scopes->in_prologue = activation->exact_pc && is_in_prologue(&scopes->unit, dies, scopes->address);
	for (size_t i = count; i-- > 0 && !scopes->has_call;)
		scopes->has_call =
			find_call(&dies[i], activation->pc - module->bias, activation->exact_pc, &scopes->call);
	for (size_t first = 0, end = 1; first < count; first = end++) {
		struct level level = {.function = dies[first]};
		while (end < count && dwarf_tag(&dies[end]) != DW_TAG_inlined_subroutine)
			end++;
		for (size_t i = end; i-- > first;)
			add_block(process, &level, &dies[i]);
		vec_push(process->arena, &scopes->levels, level);
	}
}

struct scopes *scopes_of(struct variables *variables, const struct activation *activation)
{
	struct map *known = &variables->scopes[activation->exact_pc];
	struct scopes *scopes = map_get(known, activation->pc);

	if (!scopes) {
		scopes = arena_new(variables->process->arena, struct scopes);
		read_scopes(variables->process, activation, scopes);
		map_put(variables->process->arena, known, activation->pc, scopes);
	}
	return scopes;
}
