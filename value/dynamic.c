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

/* A table of virtual functions. */
struct table {
	const char *class_name;
	struct type *type; /* NULL if the table's module does not describe it */
};

static const struct table *table_at(struct variables *variables, uint64_t address)
{
	static const char prefix[] = "vtable for ";
	struct process *process = variables->process;
	struct table *table = map_get(&variables->tables, address);

	if (table)
		return table;
	/* The table of a class that has only virtual bases ends where the object points. */
	const struct data_symbol *symbol = data_symbols_at(process, address - 1);
	const char *name = symbol ? demangle_function(process->arena, symbol->name) : "";
	if (!text_begins_with(name, prefix))
		return NULL;
	struct scope *home = declared_scope(variables, data_symbols_module(process, address - 1));
	table = arena_new(process->arena, struct table);
	table->class_name = name + strlen(prefix);
	table->type = home ? types_named(home, table->class_name, NULL, 0) : NULL;
	map_put(process->arena, &variables->tables, address, table);
	return table;
}

struct value dynamic_object(struct variables *variables, struct value value)
{
	struct process *process = value.process;
	uint64_t address, to_top;
	unsigned steps = 0;

	if (!value_is_in_memory(&value) || value.type->kind != TYPE_STRUCTURE || !has_table(value.type, &steps) ||
	    !memory_word(process, value.address, &address) ||
	    !memory_word(process, address - 2ull * process->encoding.word, &to_top))
		return value;
	const struct table *table = table_at(variables, address);
	struct type *type = table ? table->type : NULL;
	if (table && !type && value.type->scope)
		type = types_named(value.type->scope, table->class_name, NULL, 0);
	return type && type->kind == TYPE_STRUCTURE ? value_at(process, type, value.address + to_top) : value;
}
