#include "unwind/outermost.h"

#include "cfi/module_cfi.h"
#include "elf/image.h"
#include "symbolize/symbols.h"

/* Entry code is short, and ends with a call that does not return. */
enum {
	MAX_ENTRY_CODE_SIZE = 64,
	MAX_LINKER_ENTRY_SIZE = 160, /* this one also runs the constructors */
};

static bool has_code(struct process *process, uint64_t address, const struct entry_code *entry)
{
	uint8_t code[sizeof entry->varying * 8];

	if (memory_read_some(process, address, code, entry->size) != entry->size)
		return false;
	for (unsigned i = 0; i < entry->size; i++)
		if (code[i] != (uint8_t)entry->code[i] && !(entry->varying >> i & 1))
			return false;
	return true;
}

bool outermost_by_code(struct process *process, const struct registers *registers)
{
	for (const struct entry_code *entry = arch_of(process)->entries; entry && entry->code; entry++)
		if (!registers->interrupted && has_code(process, registers->pc, entry))
			return true;
	return false;
}

static bool is_entry_name(const struct runtimes *runtimes, const char *name, uint64_t address, bool interrupted)
{
	runtimes_each (instance, runtimes, is_outermost)
		if (instance->runtime->is_outermost(instance->self, name, address, interrupted))
			return true;
	return false;
}

/* The process began in the dynamic linker. If that was run as the program, the kernel gives no base for it. */
static bool is_linker_entry(struct process *process, struct module *module, uint64_t address)
{
	uint64_t base = process_auxv(process, AT_BASE);
	const struct image *image = module ? module_image(process, module) : NULL;
	struct fde fde;

	if (!image || !image->header.entry ||
	    (base ? module->bias != base
		  : image_dynamic(image, DT_NEEDED) || module == process->executable || !module->path))
		return false;
	uint64_t entry = module->bias + (image->header.entry & process->code_mask);
	return address - entry < MAX_LINKER_ENTRY_SIZE &&
	       (!cfi_module_find(process, module, address, &fde) || module->bias + fde.start == entry);
}

bool outermost_frame(const struct walker *walker, const struct registers *registers)
{
	struct process *process = walker->process;
	const struct arch *arch = arch_of(process);
	uint64_t address = registers_lookup_address(registers);
	uint64_t entry = process_auxv(process, AT_ENTRY) & process->code_mask;
	struct module *module = module_at(process, address);
	const struct code_symbol *symbol = module ? symbols_at(process, module, address) : NULL;

	if (outermost_by_code(process, registers) || (arch->is_outermost && arch->is_outermost(process, registers)))
		return true;
	if (symbol)
		return symbol->start == entry ||
		       is_entry_name(walker->runtimes, symbol->name, address, registers->interrupted);
	return (entry && address - entry < MAX_ENTRY_CODE_SIZE) || is_linker_entry(process, module, address);
}
