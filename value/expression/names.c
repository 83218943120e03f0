#include "value/expression/names.h"

#include "base/text.h"
#include "elf/symbol_table.h"
#include "symbolize/symbols.h"
#include "value/dwarf/qualified.h"
#include "value/expression/globals.h"
#include "value/expression/near.h"

enum {
	FIRST_MODULES = 2
};

/* The DWARF number of the register that lies at an offset of pr_reg, or REGISTER_STATUS. */
static unsigned number_at(const struct machine *machine, unsigned offset)
{
	for (const struct register_run *run = machine->notes->runs; run->count; run++)
		for (int i = 0; i < run->count; i++)
			if (run->offset + i * (run->stride ?: run->size) == (int)offset)
				return run->number + (unsigned)i;
	return REGISTER_STATUS;
}

static struct value register_value(struct evaluation *evaluation, unsigned number, const unsigned *offset)
{
	struct process *process = evaluation->process;
	const struct machine *machine = process->machine;
	const struct thread *thread = evaluation->frame.stack->thread;
	const struct registers *registers = evaluation->frame.activation.registers;
	struct type *type = number == REGISTER_PC || number == machine->sp
				    ? evaluation_pointer(evaluation, NULL)
				    : evaluation_integer(evaluation, machine->register_size, true);
	struct registers own;
	uint64_t bits = 0;
	bool is_known = false;

	if (!evaluation->wants_frame_registers || !evaluation->frame.index) {
		struct reader reader = reader_at(thread->general, offset ? *offset : 0, machine->encoding);
		bits = reader_uint(&reader, machine->register_size);
		is_known = offset && !reader.failed;
		registers = thread_registers(process, thread, false, &own) ? &own : NULL;
	}
	if (!is_known && registers) {
		bits = registers->pc;
		is_known = number == REGISTER_PC || registers_get(registers, number, &bits);
	}
	struct value value = value_computed(process, type, bits);
	return is_known ? value : value_failed(value, "the register is not known in this frame");
}

static bool find_register(struct evaluation *evaluation, const char *name, struct value *value)
{
	const struct machine *machine = evaluation->process->machine;

	if (!machine || !evaluation->frame.stack->thread)
		return false;
	for (const struct register_name *entry = machine->register_names; entry && entry->name; entry++) {
		for (unsigned i = 0; i < entry->count && text_begins_with(name, entry->name); i++) {
			unsigned offset = (entry->index + i) * machine->register_size;
			if (strcmp(name + strlen(entry->name),
				   entry->count > 1 ? arena_printf(evaluation->arena, "%u", entry->first + i) : "") !=
			    0)
				continue;
			*value = register_value(evaluation, number_at(machine, offset), &offset);
			return true;
		}
	}
	if (strcmp(name, "pc") != 0 && strcmp(name, "sp") != 0)
		return false;
	*value = register_value(evaluation, *name == 'p' ? REGISTER_PC : machine->sp, NULL);
	return true;
}

static bool find_local(struct evaluation *evaluation, const char *name, struct value *value)
{
	if (!evaluation->level)
		return false;
	vec_each (declaration, &evaluation->level->declarations) {
		/* A variable that has been moved to the heap is described by its address. */
		bool has_escaped = *declaration->name == '&';
		if (strcmp(declaration->name + has_escaped, name) != 0)
			continue;
		evaluation->steps = 0;
		*value = declared_value(&evaluation->frame, &declaration->die,
					arena_new(evaluation->arena, struct storage));
		*value = has_escaped ? value_target(*value) : *value;
		return true;
	}
	return false;
}

/* A member of `this`, or what a lambda has captured. */
static bool find_member(struct evaluation *evaluation, const char *name, struct value *value)
{
	struct value self;

	if ((!find_local(evaluation, "this", &self) && !find_local(evaluation, "__closure", &self)) || !self.type ||
	    self.type->kind != TYPE_POINTER)
		return false;
	uint64_t address = value_number(&self);
	struct value object = value_at(evaluation->process, type_complete(self.type)->target, address);
	*value = value_find(object, name);
	if (value->failure)
		return false;
	value->failure =
		self.failure ? arena_printf(evaluation->arena, "it is a member of this, and %s", self.failure) : NULL;
	return true;
}

/* The namespaces, classes or package of the frame's function, with their last separator; or "". */
static const char *surroundings(struct evaluation *evaluation)
{
	const char *name = evaluation->level ? qualified_name(evaluation->process, &evaluation->level->function) : NULL;

	if (!name)
		return "";
	const char *last = qualified_last_part(name), *dot = strchr(text_base_name(name), '.');
	return arena_string(evaluation->arena, name,
			    (size_t)((last == name && dot && !strchr(name, '<') ? dot + 1 : last) - name));
}

static const char *outer_of(struct arena *arena, const char *prefix)
{
	size_t length = strlen(prefix);
	const char *inner = arena_string(arena, prefix, length - (size_t)min_u64(length, 2));

	return arena_string(arena, inner, (size_t)(qualified_last_part(inner) - inner));
}

typedef bool finder(struct evaluation *evaluation, const char *name, struct value *value);

static bool in_unit_or_by_symbol(struct evaluation *evaluation, const char *name, struct value *value)
{
	return globals_in_unit(evaluation, name, value) || globals_by_symbol(evaluation, name, value);
}

/* From the innermost namespace outward. */
static bool find_outward(struct evaluation *evaluation, const char *name, finder *find, struct value *value)
{
	if (text_begins_with(name, "::"))
		return find(evaluation, name + 2, value);
	for (const char *prefix = surroundings(evaluation); *prefix; prefix = outer_of(evaluation->arena, prefix))
		if (find(evaluation, arena_printf(evaluation->arena, "%s%s", prefix, name), value))
			return true;
	return find(evaluation, name, value);
}

bool names_value(struct evaluation *evaluation, const char *name, bool thorough, struct value *value)
{
	evaluation->steps = 0;
	if (*name == '$')
		return find_register(evaluation, name + 1, value);
	return *name && (find_local(evaluation, name, value) || find_member(evaluation, name, value) ||
			 find_outward(evaluation, name, in_unit_or_by_symbol, value) ||
			 (thorough && find_outward(evaluation, name, globals_by_reading, value)));
}

struct type *names_type(struct evaluation *evaluation, const char *name, int tag, bool everywhere)
{
	struct module *module;

	for (size_t i = 0; (everywhere || i < FIRST_MODULES) && (module = globals_module(evaluation, i)); i++) {
		struct scope *scope = declared_scope(evaluation->variables, module);
		Dwarf_Die *unit = evaluation->level && module == evaluation->module ? &evaluation->unit : NULL;
		for (const char *prefix = surroundings(evaluation); scope;
		     prefix = outer_of(evaluation->arena, prefix)) {
			struct type *type =
				types_named(scope, arena_printf(evaluation->arena, "%s%s", prefix, name), unit, tag);
			if (type)
				return type;
			if (!*prefix)
				break;
		}
	}
	return NULL;
}

static void offer_module(struct evaluation *evaluation, struct module *module, struct near *near)
{
	struct scope *scope = declared_scope(evaluation->variables, module);
	const struct symbol_table *tables = symbols_tables(evaluation->process, module);

	if (scope)
		index_each_name(scope->index, near_offer, near);
	for (const struct symbol_table *table = tables; table < tables + SYMBOLS_TABLES; table++) {
		for (size_t index = 0; index < table->count; index++) {
			struct symbol symbol = symbol_table_entry(table, index);
			if (symbol.type == STT_OBJECT || symbol.type == STT_TLS)
				near_offer(near, symbol_table_name(table, &symbol));
		}
	}
}

struct value names_fail(struct evaluation *evaluation, const char *at, const char *name)
{
	struct near near = {.wanted = qualified_last_part(name)};
	struct value self;

	if (*name == '$')
		return evaluation_fail(evaluation, at, "there is no register %s; --registers lists them", name);
	if (evaluation->level)
		vec_each (declaration, &evaluation->level->declarations)
			near_offer(&near, declaration->name);
	if (find_local(evaluation, "this", &self) && self.type && type_complete(self.type)->target)
		near_offer_members(&near, self.type->target);
	for (size_t i = 0; i < FIRST_MODULES && globals_module(evaluation, i); i++)
		offer_module(evaluation, globals_module(evaluation, i), &near);
	return evaluation_fail(evaluation, at, "there is nothing named %s%s%s", name,
			       evaluation->level ? "" : " (the frame has no debug information)",
			       near_advice(evaluation->arena, &near));
}
