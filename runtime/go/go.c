/* Go's runtime. */
#include "runtime/go/rows.h"
#include "runtime/known_code.h"
#include "runtime/runtime.h"

static void *attach(const struct runtime_host *host)
{
	struct go_table table;

	go_table_open(host->process, host->module, &table);
	return table.text ? arena_copy(host->process->arena, &table, sizeof table) : NULL;
}

static bool find_function(const struct go_table *table, uint64_t address, struct go_function *function)
{
	return module_at(table->process, address) == table->module && go_table_find(table, address, function);
}

static void code_at(void *self, uint64_t address, bool interrupted, unsigned methods, struct runtime_code *code)
{
	const struct go_table *table = self;
	struct go_function function;

	if (!find_function(table, address, &function))
		return;
	code->start = function.start;
	code->end = function.end;
	if (!methods_have(methods, METHOD_FRAME_SIZES))
		return;
	/* Go's CFI is made from the same frame sizes, and is wrong wherever they do not serve. */
	code->has_tables = true;
	code->method = METHOD_FRAME_SIZES;
	if (go_switches_stacks(&function)) {
		code->row_key = arena_copy(table->process->arena, &function, sizeof function);
		code->damage = "Go's runtime switched stacks here, and its records do not show the way back";
	} else {
		code->row = go_row(&function, address, interrupted);
	}
}

static const struct row *row_for(void *self, const void *function, const struct registers *registers)
{
	(void)self;
	return go_switch_row(function, registers);
}

static bool name_place(void *self, bool names_only, struct place *place)
{
	struct go_function function;

	if (!find_function(self, place->address, &function))
		return false;
	go_name_place(&function, names_only, place);
	for (size_t i = 0; i < place->count; i++)
		place->locations[i].language = "go";
	return true;
}

static unsigned role_of(void *self, const struct report_site *site)
{
	static const struct known_function machinery[] = {
		{"runtime.gopanic", ROLE_PANIC}, {"runtime.*", ROLE_MACHINERY}, {0}};

	(void)self;
	return known_function_roles(machinery, site->function);
}

const struct runtime runtime_go = {
	.name = "go",
	.attach = attach,
	.code_at = code_at,
	.row_for = row_for,
	.name_place = name_place,
	.role_of = role_of,
};
