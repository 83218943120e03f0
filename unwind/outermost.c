#include "unwind/outermost.h"

#include "symbolize/symbols.h"

/* Entry code is short, and ends with a call that does not return. */
enum {
	MAX_ENTRY_CODE_SIZE = 64
};

static bool is_entry_name(const char *name, bool interrupted)
{
	static const char *const entries[] = {"_start",         "_start_c",         "_dl_start_user",
					      "thread_start",   "__thread_start",   "__start_context",
					      "__startcontext", "__makecontext_ret"};
	/* The parent runs these too, but only the child calls anything from them. */
	static const char *const clones[] = {"clone", "__clone", "clone3", "__clone3"};

	for (size_t i = 0; i < COUNT_OF(entries); i++)
		if (strcmp(name, entries[i]) == 0)
			return true;
	for (size_t i = 0; i < COUNT_OF(clones) && !interrupted; i++)
		if (strcmp(name, clones[i]) == 0)
			return true;
	return false;
}

static bool has_code(struct core *core, uint64_t address, const struct entry_code *entry)
{
	uint8_t code[sizeof entry->varying * 8];

	if (memory_read_some(core, address, code, entry->size) != entry->size)
		return false;
	for (unsigned i = 0; i < entry->size; i++)
		if (code[i] != (uint8_t)entry->code[i] && !(entry->varying >> i & 1))
			return false;
	return true;
}

bool outermost_by_code(struct core *core, const struct registers *registers)
{
	for (const struct entry_code *entry = arch_of(core)->entries; entry && entry->code; entry++)
		if (!registers->interrupted && has_code(core, registers->pc, entry))
			return true;
	return false;
}

bool outermost_frame(struct core *core, const struct registers *registers)
{
	const struct arch *arch = arch_of(core);
	uint64_t address = registers_lookup_address(registers);
	uint64_t entry = notes_auxv(core, AT_ENTRY) & core->code_mask;
	struct module *module = module_at(core, address);
	const struct code_symbol *symbol = module ? symbols_at(core, module, address) : NULL;

	if (outermost_by_code(core, registers) || (arch->is_outermost && arch->is_outermost(core, registers)))
		return true;
	if (symbol)
		return symbol->start == entry || is_entry_name(symbol->name, registers->interrupted);
	return entry && address - entry < MAX_ENTRY_CODE_SIZE;
}
