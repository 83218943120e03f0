#include "value/dynamic.h"

#include "base/text.h"
#include "symbolize/data_symbols.h"
#include "symbolize/demangle.h"
#include "value/dwarf/declared.h"

enum {
	MAX_BASES = 64
};

static bool has_table(struct type *type, unsigned *steps)
{
	vec_each (member, &type_complete(type)->members)
		if (++*steps <= MAX_BASES * MAX_BASES && !member->offset &&
		    (member->is_base ? member->place.size || has_table(member->type, steps)
				     : text_begins_with(member->name ?: "", "_vptr")))
			return true;
	return false;
}

struct value dynamic_object(struct variables *variables, struct value value)
{
	static const char prefix[] = "vtable for ";
	struct process *process = value.process;
	uint64_t table, to_top;
	unsigned steps = 0;

	if (!value_is_in_memory(&value) || value.type->kind != TYPE_STRUCTURE || !has_table(value.type, &steps) ||
	    !memory_word(process, value.address, &table) ||
	    !memory_word(process, table - 2ull * process->encoding.word, &to_top))
		return value;
	/* The table of a class that has only virtual bases ends where the object points. */
	const struct data_symbol *symbol = data_symbols_at(process, table - 1);
	const char *name = symbol ? demangle_function(process->arena, symbol->name) : "";
	if (!text_begins_with(name, prefix))
		return value;
	name += strlen(prefix);
	struct scope *home = declared_scope(variables, data_symbols_module(process, table - 1));
	struct type *type = home ? types_named(home, name, NULL, 0) : NULL;
	if (!type && value.type->scope)
		type = types_named(value.type->scope, name, NULL, 0);
	return type && type->kind == TYPE_STRUCTURE ? value_at(process, type, value.address + to_top) : value;
}
