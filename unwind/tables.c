#include "unwind/tables.h"

#include "cfi/module_cfi.h"
#include "cfi/program.h"
#include "runtime/go/rows.h"

#include <inttypes.h>

struct runtimes *tables_runtimes(struct walker *walker)
{
	if (!walker->runtimes)
		walker->runtimes = runtimes_open(walker->core, walker->options.perf_map, walker->options.core_path);
	return walker->runtimes;
}

static void find_in_go(const struct go_function *function, uint64_t address, bool interrupted, struct table_row *found)
{
	found->method = METHOD_GO;
	if (go_switches_stacks(function)) {
		found->go_switch = arena_copy(function->table->core->arena, function, sizeof *function);
		found->damage = "Go's runtime switched stacks here, and its records do not show the way back";
	} else {
		found->row = go_row(function, address, interrupted);
	}
}

static void find_in_module(struct walker *walker, struct module *module, uint64_t address, bool interrupted,
			   struct table_row *found)
{
	struct core *core = walker->core;
	const struct arch *arch = walker->arch;
	struct fde fde;

	if (methods_have(walker->options.methods, METHOD_CFI) && cfi_module_find(core, module, address, &fde)) {
		found->method = METHOD_CFI;
		found->row = cfi_row(core->arena, &fde, address - module->bias);
		if (!found->row)
			found->damage = arena_printf(core->arena, "the CFI for 0x%" PRIx64 " in %s is damaged", address,
						     module->name);
	}
	if (!found->row && arch->table_row && methods_have(walker->options.methods, arch->table_method)) {
		found->method = arch->table_method;
		found->row = arch->table_row(core, module, address, interrupted);
	}
}

struct table_row tables_find(struct walker *walker, uint64_t address, bool interrupted)
{
	struct runtimes *runtimes = tables_runtimes(walker);
	struct module *module = module_at(walker->core, address);
	const struct jit_code *code = jit_code_at(runtimes->jit, address);
	struct table_row found = {.function_start = code->start, .function_end = code->end};
	struct go_function function;

	if (code->row && methods_have(walker->options.methods, METHOD_JIT)) {
		found.method = METHOD_JIT;
		found.row = code->row;
		return found;
	}
	if (runtimes_go_function(runtimes, address, &function)) {
		found.function_start = function.start;
		found.function_end = function.end;
		/* Go's CFI is made from the same frame sizes, and is wrong wherever they do not serve. */
		if (methods_have(walker->options.methods, METHOD_GO)) {
			find_in_go(&function, address, interrupted, &found);
			return found;
		}
	}
	if (module)
		find_in_module(walker, module, address, interrupted, &found);
	found.frame_pointer_first = !found.row && jit_is_v8(runtimes->jit, address);
	return found;
}

const struct row *tables_row(struct walker *walker, const struct table_row *tables, const struct registers *registers)
{
	(void)walker;
	return tables->go_switch ? go_switch_row(tables->go_switch, registers) : tables->row;
}
