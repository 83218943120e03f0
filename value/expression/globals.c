#include "value/expression/globals.h"

#include "base/text.h"
#include "elf/symbol_table.h"
#include "symbolize/demangle.h"
#include "symbolize/symbols.h"
#include "value/dwarf/dw.h"
#include "value/dwarf/qualified.h"
#include "value/tls.h"

enum {
	FIRST_MODULES = 2, /* the frame's and the program */
	MAX_BLOCK_DEPTH = 64,
};

struct module *globals_module(const struct evaluation *evaluation, size_t position)
{
	const struct process *process = evaluation->process;
	struct module *first[FIRST_MODULES] = {evaluation->module, process->executable};

	if (!process->modules.count || position >= process->modules.count + FIRST_MODULES)
		return NULL;
	return position < FIRST_MODULES ? first[position] ?: process->modules.at[0]
					: process->modules.at[position - FIRST_MODULES];
}

/* The symbols of one module that have a name. */
struct matches {
	struct symbol best;
	const char *linker_name;
	unsigned rank; /* 0 for none; higher for a whole name, and then for one that is not static */
	bool is_ambiguous;
};

static unsigned rank_of(struct arena *arena, const struct symbol *symbol, const char *text, const char *name,
			const char *last)
{
	size_t length = strlen(name);
	unsigned is_global = symbol->binding != STB_LOCAL;

	if (*text == *name && strncmp(text, name, length) == 0 &&
	    (!text[length] || text[length] == '@' || text_begins_with(text + length, ".lto_priv")))
		return 3 + is_global;
	if (!demangle_is_mangled(text) || !strstr(text, last))
		return 0;
	const char *whole = demangle_function(arena, text);
	if (qualified_equal(whole, name))
		return 3 + is_global;
	return symbol->type != STT_FUNC && !strchr(whole, ' ') && qualified_ends_with(whole, name);
}

static struct matches match_symbols(struct evaluation *evaluation, struct module *module, const char *name)
{
	const struct symbol_table *tables = symbols_tables(evaluation->process, module);
	const char *last = qualified_last_part(name);
	struct matches matches = {0};

	for (const struct symbol_table *table = tables; table < tables + SYMBOLS_TABLES; table++) {
		for (size_t index = 0; index < table->count; index++) {
			struct symbol symbol = symbol_table_entry(table, index);
			if (symbol.section == SHN_UNDEF || symbol.section == SHN_ABS || symbol.type == STT_SECTION)
				continue;
			const char *text = symbol_table_name(table, &symbol);
			unsigned rank = rank_of(evaluation->arena, &symbol, text, name, last);
			if (rank > matches.rank)
				matches = (struct matches){symbol, text, rank, false};
			else if (rank && rank == matches.rank && symbol.start != matches.best.start)
				matches.is_ambiguous |= symbol.binding == STB_LOCAL || rank == 1 ||
							strcmp(text, matches.linker_name) != 0;
		}
	}
	return matches;
}

static const char *linker_name_of(Dwarf_Die *variable)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(variable, DW_AT_linkage_name, &attribute))
		       ?: dwarf_diename(variable);
}

static struct value value_of_symbol(struct evaluation *evaluation, struct module *module, const struct symbol *symbol,
				    struct type *type)
{
	uint64_t base = module->bias;
	const char *failure = symbol->type == STT_TLS
				      ? tls_block(evaluation->process, evaluation->frame.stack->thread, module, &base)
				      : NULL;
	struct value value = value_at(evaluation->process, type, base + symbol->start);

	return failure ? value_failed(value, failure) : value;
}

/* The program has its own copy of a library's variable that it uses, and the library's is then dead. */
static void follow_copy(struct evaluation *evaluation, struct module *module, const char *name, struct value *value)
{
	struct process *process = evaluation->process;
	uint64_t own, copy = 0;

	if (!process->executable || module == process->executable || !name || !value_is_in_memory(value))
		return;
	symbols_exported(process, module, &name, 1, &own);
	if (own == value->address)
		symbols_exported(process, process->executable, &name, 1, &copy);
	value->address = copy ?: value->address;
}

static bool is_instance(struct index_entry *entry, void *origin)
{
	return dw_origin(entry->die).addr == origin && dwarf_hasattr(&entry->die, DW_AT_location);
}

/* After link-time optimization, the source's unit only describes a variable, and another says where it is. */
static void find_instance(struct scope *scope, Dwarf_Die *variable)
{
	struct index_search search = {INDEX_VARIABLE, dwarf_diename(variable), .accept = is_instance,
				      .context = variable->addr};
	bool has_place = dwarf_hasattr(variable, DW_AT_location) || dwarf_hasattr(variable, DW_AT_const_value);
	struct index_entry *instance = has_place || !search.name ? NULL : index_find(scope->index, &search);

	if (instance)
		*variable = instance->die;
}

static struct value value_of_entry(struct evaluation *evaluation, struct module *module, Dwarf_Die variable)
{
	struct location_frame frame = evaluation->frame;
	Dwarf_Die *entry = arena_copy(evaluation->arena, &variable, sizeof variable);

	find_instance(declared_scope(evaluation->variables, module), entry);
	location_frame_of_module(&frame, module);
	struct value value = declared_value(&frame, entry, arena_new(evaluation->arena, struct storage));
	const char *name = linker_name_of(entry);
	/* Some compilers give a thread-local variable no location. Where there is one, this tells what it lacks. */
	if (value.failure && value.type && name) {
		struct matches matches = match_symbols(evaluation, module, name);
		if (matches.rank && !matches.is_ambiguous && matches.best.type == STT_TLS) {
			value = value_of_symbol(evaluation, module, &matches.best, value.type);
			value.entry = entry;
		}
	}
	follow_copy(evaluation, module, name, &value);
	return value;
}

struct wanted {
	struct process *process;
	const char *name;
	bool may_be_inner; /* the name may leave out namespaces */
	void *unit;        /* or NULL */
	const char *file;  /* or NULL */
	uint64_t address;  /* or 0 */
	bool may_be_declaration;
};

static bool is_in_file(Dwarf_Die *die, const char *file)
{
	Dwarf_Die unit, origin = dw_origin(*die);
	const char *path = dwarf_diecu(&origin, &unit, NULL, NULL) ? dwarf_diename(&unit) : NULL;
	size_t length = path ? strlen(path) : 0, wanted = strlen(file);

	return path && length >= wanted && strcmp(path + length - wanted, file) == 0 &&
	       (length == wanted || path[length - wanted - 1] == '/');
}

static bool has_name(const struct wanted *wanted, Dwarf_Die *die)
{
	const char *name = qualified_name(wanted->process, die);

	return name &&
	       (wanted->may_be_inner ? qualified_ends_with(name, wanted->name) : qualified_equal(name, wanted->name));
}

static bool is_wanted(struct index_entry *entry, void *context)
{
	const struct wanted *wanted = context;
	Dwarf_Die *die = &entry->die;

	if ((wanted->unit && entry->unit != wanted->unit) || (wanted->file && !is_in_file(die, wanted->file)))
		return false;
	if (wanted->address)
		return index_address_of(die) == wanted->address;
	if (dwarf_hasattr(die, DW_AT_declaration) && !dwarf_hasattr(die, DW_AT_const_value) &&
	    !wanted->may_be_declaration)
		return false;
	if (has_name(wanted, die))
		return true;
	/* An enumerator is also known in the scope around its type. */
	if (dwarf_tag(die) != DW_TAG_enumerator || dw_flag(&entry->parent, DW_AT_enum_class))
		return false;
	const char *type = qualified_name(wanted->process, &entry->parent) ?: "";
	return qualified_equal(arena_printf(wanted->process->arena, "%.*s%s", (int)(qualified_last_part(type) - type),
					    type, dwarf_diename(die)),
			       wanted->name);
}

static struct index_entry *find_entry(struct scope *scope, enum index_kind kind, struct wanted wanted, Dwarf_Die *unit)
{
	struct index_search search = {
		kind,         qualified_last_part(wanted.name), .accept = is_wanted, .context = &wanted,
		.unit = unit, .address = wanted.address};

	return scope ? index_find(scope->index, &search) : NULL;
}

static struct value value_of_enumerator(struct scope *scope, Dwarf_Die type, Dwarf_Die *enumerator)
{
	uint64_t number = 0;

	dw_number(enumerator, DW_AT_const_value, &number);
	return value_computed(scope->process, types_at(scope, type), number);
}

static bool find_named(struct evaluation *evaluation, struct scope *scope, struct wanted wanted, Dwarf_Die *unit,
		       struct value *value)
{
	struct index_entry *entry = find_entry(scope, INDEX_VARIABLE, wanted, unit);

	if (entry)
		*value = value_of_entry(evaluation, scope->module, entry->die);
	else if ((entry = find_entry(scope, INDEX_ENUMERATOR, wanted, unit)))
		*value = value_of_enumerator(scope, entry->parent, &entry->die);
	return entry;
}

bool globals_in_unit(struct evaluation *evaluation, const char *name, struct value *value)
{
	Dwarf_Die *unit = evaluation->level ? &evaluation->unit : NULL;

	return unit && find_named(evaluation, declared_scope(evaluation->variables, evaluation->module),
				  (struct wanted){evaluation->process, name, .unit = unit->addr}, unit, value);
}

/* For a variable whose definition has no DWARF here: the type that the program declares, or its library's. */
static struct index_entry *find_type_elsewhere(struct evaluation *evaluation, struct module *home, const char *name,
					       struct scope **scope)
{
	struct wanted wanted = {evaluation->process, name, .may_be_inner = true, .may_be_declaration = true};
	struct index_entry *entry = NULL;
	struct module *module;

	for (size_t i = 0; !entry && (module = globals_module(evaluation, i)); i++) {
		bool is_copied = home == evaluation->process->executable && module != home &&
				 match_symbols(evaluation, module, name).rank > 3;
		if (i >= FIRST_MODULES && module != home && !is_copied)
			continue;
		*scope = declared_scope(evaluation->variables, module);
		entry = find_entry(*scope, INDEX_VARIABLE, wanted, NULL);
		/* Another module's static variable is a namesake. */
		if (entry && module != home && !dw_flag(&entry->die, DW_AT_external))
			entry = NULL;
	}
	return entry;
}

static struct value value_of_match(struct evaluation *evaluation, struct module *module, const char *name,
				   const struct matches *matches)
{
	const struct symbol *symbol = &matches->best;
	struct type *type = arena_new(evaluation->arena, struct type);

	if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC) {
		*type = (struct type){.flavor = FLAVOR_FUNCTION, .name = "function"};
		return value_of_symbol(evaluation, module, symbol, type);
	}
	if (symbol->type == STT_TLS && strcmp(name, "errno") == 0)
		return value_of_symbol(evaluation, module, symbol,
				       evaluation_integer(evaluation, sizeof(int32_t), true));
	struct scope *scope = declared_scope(evaluation->variables, module);
	struct wanted wanted = {evaluation->process, name, .address = symbol->start};
	struct index_entry *entry = symbol->type == STT_TLS ? NULL : find_entry(scope, INDEX_VARIABLE, wanted, NULL);
	if (entry)
		return value_of_entry(evaluation, module, entry->die);
	entry = find_type_elsewhere(evaluation, module, demangle_function(evaluation->arena, matches->linker_name),
				    &scope);
	type = entry ? types_of(scope, &entry->die) : NULL;
	if (type && type->kind == TYPE_ARRAY && !type->size && type->target && type->target->size)
		type = type_array(evaluation->arena, type->target, symbol->size / type->target->size);
	else if (type && symbol->size && type->size != symbol->size)
		type = NULL;
	evaluation->untyped = (struct type){.name = name, .size = symbol->size};
	struct value value = value_of_symbol(evaluation, module, symbol, type ?: &evaluation->untyped);
	value.entry = entry && type && type->entry ? &entry->die : NULL;
	follow_copy(evaluation, module, matches->linker_name, &value);
	return value;
}

bool globals_by_symbol(struct evaluation *evaluation, const char *name, struct value *value)
{
	struct module *module;

	for (size_t i = 0; (module = globals_module(evaluation, i)); i++) {
		struct matches matches = match_symbols(evaluation, module, name);
		/* A library's private or inner name is not what the program means by a constant of its own. */
		if (!matches.rank || (i >= FIRST_MODULES && matches.rank < 3))
			continue;
		if (i >= FIRST_MODULES && matches.rank == 3 && globals_by_reading(evaluation, name, value))
			return true;
		if (matches.is_ambiguous)
			*value = value_failed(
				value_at(evaluation->process, &evaluation->untyped, 0),
				arena_printf(evaluation->arena, "%s has several of the name %s; write %s%s",
					     module->name, name,
					     matches.rank == 1 ? "its namespaces before " : "'FILE'::", name));
		else
			*value = value_of_match(evaluation, module, name, &matches);
		return true;
	}
	return false;
}

/* A static variable of a function, or a constant of a class. */
static bool find_within(struct evaluation *evaluation, struct scope *scope, Dwarf_Die *parent, const char *name,
			unsigned depth, struct value *value)
{
	Dwarf_Die die;

	dw_each_child (die, parent) {
		int tag = dwarf_tag(&die);
		bool is_named = strcmp(dwarf_diename(&die) ?: "", name) == 0;
		if (is_named && tag == DW_TAG_enumerator)
			*value = value_of_enumerator(scope, *parent, &die);
		else if (is_named && (index_address_of(&die) || dwarf_hasattr(&die, DW_AT_const_value)))
			*value = value_of_entry(evaluation, scope->module, die);
		else if ((tag != DW_TAG_lexical_block && tag != DW_TAG_enumeration_type) || depth == MAX_BLOCK_DEPTH ||
			 !find_within(evaluation, scope, &die, name, depth + 1, value))
			continue;
		return true;
	}
	return false;
}

struct inner_search {
	struct wanted outer;
	struct evaluation *evaluation;
	struct scope *scope;
	const char *name;
	struct value *value;
};

static bool has_static(struct index_entry *entry, void *context)
{
	struct inner_search *search = context;

	return has_name(&search->outer, &entry->die) &&
	       find_within(search->evaluation, search->scope, &entry->die, search->name, 0, search->value);
}

static bool read_scope(struct evaluation *evaluation, struct scope *scope, const char *name, struct value *value)
{
	struct arena *arena = evaluation->arena;
	const char *last = qualified_last_part(name), *colons = strstr(name, "::");
	const char *outer = last > name ? arena_string(arena, name, (size_t)(last - name) - strlen("::")) : NULL;

	if (colons && memchr(name, '.', (size_t)(colons - name)))
		return find_named(evaluation, scope,
				  (struct wanted){evaluation->process, colons + 2, true,
						  .file = arena_string(arena, name, (size_t)(colons - name))},
				  NULL, value);
	if (find_named(evaluation, scope, (struct wanted){evaluation->process, name, .may_be_inner = false}, NULL,
		       value))
		return true;
	if (!outer)
		return false;
	struct inner_search inner = {
		{evaluation->process, outer, .may_be_inner = true}, evaluation, scope, last, value};
	struct index_search search = {INDEX_FUNCTION, qualified_last_part(outer), .accept = has_static,
				      .context = &inner};
	if (index_find(scope->index, &search))
		return true;
	struct type *type = types_named(scope, outer, NULL, 0);
	return type && type->entry && find_within(evaluation, scope, type->entry, last, 0, value);
}

bool globals_by_reading(struct evaluation *evaluation, const char *name, struct value *value)
{
	for (size_t i = 0; i < FIRST_MODULES; i++) {
		struct scope *scope = declared_scope(evaluation->variables, globals_module(evaluation, i));
		if (scope && read_scope(evaluation, scope, name, value))
			return true;
	}
	return false;
}
