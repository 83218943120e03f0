#include "unwind/tables.h"

#include "cfi/module_cfi.h"
#include "cfi/program.h"

#include <inttypes.h>

static void find_in_module(struct walker *walker, struct module *module, uint64_t address, bool interrupted,
			   struct table_row *found)
{
	struct process *process = walker->process;
	const struct arch *arch = walker->arch;
	struct fde fde;

	if (methods_have(walker->options.methods, METHOD_CFI) && cfi_module_find(process, module, address, &fde)) {
		found->method = METHOD_CFI;
		found->row = cfi_row(process->arena, &fde, address - module->bias);
		if (!found->row)
			found->damage = arena_printf(process->arena, "the CFI for 0x%" PRIx64 " in %s is damaged",
						     address, module->name);
	}
	if (!found->row && arch->table_row && methods_have(walker->options.methods, arch->table_method)) {
		found->method = arch->table_method;
		found->row = arch->table_row(process, module, address, interrupted);
	}
}

struct table_row tables_find(struct walker *walker, uint64_t address, bool interrupted)
{
	struct runtime_code code = runtimes_code_at(walker->runtimes, address, interrupted, walker->options.methods);
	struct module *module = module_at(walker->process, address);
	struct table_row found = {code.row,     code.method, code.damage, code.owner,
				  code.row_key, code.start,  code.end,    .needs_registers = code.needs_registers};

	if (code.has_tables)
		return found;
	const struct row *overruling = interrupted && walker->arch->interrupted_row
					       ? walker->arch->interrupted_row(walker->process, address)
					       : NULL;
	if (overruling)
		return (struct table_row){.row = overruling, .method = METHOD_CODE_ANALYSIS};
	if (module)
		find_in_module(walker, module, address, interrupted, &found);
	if (!found.row)
		runtimes_each (instance, walker->runtimes, keeps_frame_pointer)
			found.frame_pointer_first |= instance->runtime->keeps_frame_pointer(instance->self, address);
	return found;
}

const struct row *tables_row(const struct table_row *tables, const struct registers *registers)
{
	return tables->row_key ? tables->owner->runtime->row_for(tables->owner->self, tables->row_key, registers)
			       : tables->row;
}
