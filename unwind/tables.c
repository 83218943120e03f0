#include "unwind/tables.h"

#include "cfi/module_cfi.h"
#include "cfi/program.h"

#include <inttypes.h>

struct table_row tables_find(struct walker *walker, uint64_t address, bool interrupted)
{
	struct core *core = walker->core;
	const struct arch *arch = walker->arch;
	struct module *module = module_at(core, address);
	struct table_row found = {0};
	struct fde fde;

	if (!module)
		return found;
	if (methods_have(walker->options.methods, METHOD_CFI) && cfi_module_find(core, module, address, &fde)) {
		found.method = METHOD_CFI;
		found.row = cfi_row(core->arena, &fde, address - module->bias);
		if (!found.row)
			found.damage = arena_printf(core->arena, "the CFI for 0x%" PRIx64 " in %s is damaged", address,
						    module->name);
	}
	if (!found.row && arch->table_row && methods_have(walker->options.methods, arch->table_method)) {
		found.method = arch->table_method;
		found.row = arch->table_row(core, module, address, interrupted);
	}
	return found;
}

const struct row *tables_row(struct walker *walker, const struct table_row *tables, const struct registers *registers)
{
	(void)walker;
	(void)registers;
	return tables->row;
}
