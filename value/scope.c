#include "value/scope.h"

#include "value/dwarf/types.h"

struct scope *scope_of_module(struct process *process, struct module *module)
{
	return types_open(process, module);
}

struct type *scope_type(struct scope *scope, const char *name)
{
	return types_named(scope, name, NULL, 0);
}

static bool has_address(struct index_entry *entry, void *name)
{
	return strcmp(dwarf_diename(&entry->die), name) == 0 && index_address_of(&entry->die);
}

struct value value_named(struct scope *scope, const char *name)
{
	struct index_search search = {INDEX_VARIABLE, name, .accept = has_address, .context = (void *)name};
	struct index_entry *entry = index_find(scope->index, &search);

	if (entry)
		return value_at(scope->process, types_of(scope, &entry->die),
				scope->module->bias + index_address_of(&entry->die));
	return (struct value){.process = scope->process,
			      .failure = arena_printf(scope->process->arena, "there is no variable named %s", name)};
}
