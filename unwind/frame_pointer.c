#include "unwind/frame_pointer.h"

#include "symbolize/symbols.h"

/* Without symbols, code is taken for the same function's if it is this near. */
enum {
	NEAR = 4096
};

/* GCC names a function's other parts NAME.cold and the like. */
static bool is_same_name(const char *left, const char *right)
{
	size_t length = strcspn(left, ".");

	return strcspn(right, ".") == length && memcmp(left, right, length) == 0;
}

static bool is_same_function(struct process *process, uint64_t pc, uint64_t other)
{
	struct module *module = module_at(process, pc);

	if (module != module_at(process, other))
		return false;
	const struct code_symbol *here = module ? symbols_at(process, module, pc) : NULL;
	const struct code_symbol *there = module ? symbols_at(process, module, other) : NULL;
	if (here || there)
		return here && there && is_same_name(here->name, there->name);
	return other - pc + NEAR < (uint64_t)2 * NEAR;
}

/* A function that has saved the link register leaves in it the same address, that of its own last call, or data. */
static bool is_link_unsaved(struct process *process, const struct registers *registers, const struct row *row)
{
	struct registers caller = *registers;
	uint64_t link;

	if (!registers_get(registers, process->machine->return_column, &link))
		return false;
	link &= process->code_mask;
	if (!memory_is_code(process, link - 1) || is_same_function(process, registers->pc, link - 1))
		return false;
	return !row || row_apply(process, row, &caller).result != STEP_DONE || caller.pc != link;
}

const struct row *frame_pointer_row(struct process *process, const struct registers *registers)
{
	const struct arch *arch = arch_of(process);
	const struct machine *machine = &arch->machine;
	const struct row *row = arch->frame_pointer ? arch->frame_pointer(process, registers) : NULL;

	if (!registers->interrupted || !arch->returns_by_link || (row && !row_rule(row, row->return_column)) ||
	    !is_link_unsaved(process, registers, row))
		return row;
	/* The leaf may have moved sp. */
	struct row *leaf = arena_new(process->arena, struct row);
	leaf->cfa = (struct rule){.kind = RULE_REGISTER, .base = machine->sp};
	leaf->return_column = machine->return_column;
	leaf->loose_sp = true;
	return leaf;
}
