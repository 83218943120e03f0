#include "symbolize/dwarf/visible.h"

#include "symbolize/dwarf/ranges.h"
#include "symbolize/dwarf/references.h"

static bool find_inner_scope(const struct die *scope, uint64_t address, struct die *inner)
{
	for (bool more = die_child(scope, inner); more; more = die_sibling(inner, inner))
		if ((die_tag(inner) == DW_TAG_inlined_subroutine || die_tag(inner) == DW_TAG_lexical_block) &&
		    ranges_cover(inner, address))
			return true;
	return false;
}

static void add_variable(struct visible_variables *variables, const struct die *die)
{
	struct visible_variable variable = {.die = *die};
	struct die origin;

	if ((die_tag(die) != DW_TAG_formal_parameter && die_tag(die) != DW_TAG_variable) ||
	    !die_attribute(die, DW_AT_location, &variable.location))
		return;
	variables->is_cut = variables->count == variables->limit;
	if (variables->is_cut)
		return;
	/* An instance may list its variables in any order. Its origin has them as the source does. */
	variable.order = die_origin(die, &origin) ? origin.offset : die->offset;
	vec_push(die->unit->file->arena, variables, variable);
}

static void add_scope(struct visible_variables *variables, const struct die *scope)
{
	size_t first = variables->count;
	struct die die = *scope;

	for (unsigned depth = 0; die_walk(&die, !depth || die_tag(&die) == DW_TAG_GNU_formal_parameter_pack, &depth);)
		add_variable(variables, &die);
	if (variables->count > first)
		sort_by_key(scope->unit->file->arena, variables->at + first, variables->count - first,
			    sizeof *variables->at);
}

struct visible_variables visible_at(const struct die *function, uint64_t address, size_t limit)
{
	struct die scopes[DIE_MAX_DEPTH];
	struct visible_variables variables = {.limit = limit};
	size_t count = 1;

	scopes[0] = *function;
	while (count < DIE_MAX_DEPTH && find_inner_scope(&scopes[count - 1], address, &scopes[count]))
		count++;
	while (count)
		add_scope(&variables, &scopes[--count]);
	return variables;
}

bool visible_in_register(const struct visible_variable *variable, uint64_t address, unsigned number)
{
	struct bytes expression = ranges_expression_at(&variable->location, address);

	return expression.size == 1 && number <= DW_OP_reg31 - DW_OP_reg0 && *expression.data == DW_OP_reg0 + number;
}

static bool lies_at(const struct die *variable, uint64_t address)
{
	struct attribute location;
	uint64_t start;

	if (!die_attribute(variable, DW_AT_location, &location))
		return false;
	struct reader expression = reader_of(location.block, variable->unit->encoding);
	uint8_t operation = reader_u8(&expression);
	if (operation == DW_OP_addr)
		start = reader_word(&expression);
	else if ((operation != DW_OP_addrx && operation != DW_OP_GNU_addr_index) ||
		 !unit_address(variable->unit, reader_uleb(&expression), &start))
		return false;
	return !expression.failed && !reader_left(&expression) && start && start == address;
}

bool visible_global(struct unit *unit, uint64_t address, struct die *variable)
{
	for (bool more = die_root(unit, variable) && die_child(variable, variable); more;
	     more = die_sibling(variable, variable))
		if (die_tag(variable) == DW_TAG_variable && lies_at(variable, address) &&
		    die_string(variable, DW_AT_name))
			return true;
	return false;
}
