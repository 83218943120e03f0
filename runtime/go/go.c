/* Go's runtime. */
#include "runtime/go/death.h"
#include "runtime/go/goroutines.h"
#include "runtime/go/library.h"
#include "runtime/go/rows.h"

static void *attach(const struct runtime_host *host)
{
	struct go go = {.process = host->process};

	go_table_open(host->process, host->module, &go.table);
	if (go.table.version && !go.table.text)
		go_warn(&go.table, "its table of functions cannot be read, so it is walked like any other program, and "
				   "there are no goroutines");
	else if (go.table.minor_version > GO_NEWEST_MINOR_VERSION)
		go_warn(&go.table,
			"that is newer than any that corewalk was tested with, so only what fits its checks is shown");
	return go.table.text ? arena_copy(host->process->arena, &go, sizeof go) : NULL;
}

static bool find_function(const struct go_table *table, uint64_t address, struct go_function *function)
{
	return module_at(table->process, address) == table->module && go_table_find(table, address, function);
}

static void code_at(void *self, uint64_t address, bool interrupted, unsigned methods, struct runtime_code *code)
{
	const struct go_table *table = &((const struct go *)self)->table;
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

	if (!find_function(&((const struct go *)self)->table, place->address, &function))
		return false;
	go_name_place(&function, names_only, place);
	return true;
}

static unsigned role_of(void *self, const struct report_site *site)
{
	struct go *go = self;

	return go_is_its_site(site) && site->module && site->module->start == go->table.module->start
		       ? go_roles(go, site)
		       : 0;
}

/* A plugin has a table of its own, and runs on its program's runtime. */
static bool is_plugin(const struct go *go)
{
	struct module *executable = go->process->executable;
	struct go_table table;

	if (!executable || executable == go->table.module)
		return false;
	go_table_open(go->process, executable, &table);
	return table.text;
}

static void tasks(void *self, const struct tasks *threads, struct task_sink *out)
{
	if (!is_plugin(self))
		go_list_goroutines(self, threads, out);
}

static bool first_signal(void *self, struct incident *incident)
{
	return go_first_signal(self, incident);
}

static void explain(void *self, const struct incident *incident, struct findings *out)
{
	go_explain(self, incident, out);
}

const struct runtime runtime_go = {
	.name = "go",
	.attach = attach,
	.code_at = code_at,
	.row_for = row_for,
	.name_place = name_place,
	.role_of = role_of,
	.tasks = tasks,
	.first_signal = first_signal,
	.explain = explain,
};
