#include "runtime/generated.h"

#include "base/text.h"

static const char module_name[] = "[jit]";

bool generated_code_at(struct process *process, uint64_t address)
{
	struct module *module = module_at(process, address);

	if (!memory_is_code(process, address))
		return false;
	/* Code may be written to a module's data, or to a memfd, which passes for a module without a file. */
	return !module || !module_may_have_code(process, module, address) ||
	       (!module->segments.count && module->path && text_begins_with(module->path, "/memfd:"));
}

/* How many modules begin below the address. */
static size_t count_below(const struct process *process, uint64_t address)
{
	size_t low = 0, high = process->modules.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (process->modules.at[middle]->start < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct module *generated_module(struct process *process, uint64_t address)
{
	const struct mapping *mapping = mapping_at(process, address);

	if (!mapping)
		return NULL;
	size_t index = count_below(process, mapping->start);
	for (; index < process->modules.count && process->modules.at[index]->start == mapping->start; index++)
		if (process->modules.at[index]->name == module_name)
			return process->modules.at[index];

	struct module *module = arena_new(process->arena, struct module);
	*module = (struct module){.start = mapping->start,
				  .end = mapping->end,
				  .bias = mapping->start,
				  .bias_known = true,
				  .name = module_name,
				  .status = MODULE_MEMORY,
				  .debug_tried = true};
	vec_push(process->arena, &process->modules, module);
	struct module **slot = process->modules.at + index;
	memmove(slot + 1, slot, (process->modules.count - 1 - index) * sizeof *slot);
	*slot = module;
	return module;
}
