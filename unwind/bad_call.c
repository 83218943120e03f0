#include "unwind/bad_call.h"

const struct row *bad_call_row(struct process *process)
{
	const struct machine *machine = process->machine;
	int pushed = machine->has_link_register ? 0 : machine->register_size;
	struct row_draft draft = {
		.row = {
			.cfa = {.kind = RULE_REGISTER, .base = machine->sp, .offset = pushed - machine->cfa_to_sp},
			.return_column = machine->return_column,
		}};

	if (pushed)
		draft.columns[machine->return_column] = (struct rule){.kind = RULE_AT_CFA, .offset = -pushed};
	return row_finish(process->arena, &draft);
}

bool bad_call_was_return(struct process *process, const struct registers *registers)
{
	const struct machine *machine = process->machine;
	uint64_t value;

	if (machine->has_link_register)
		return registers_get(registers, machine->return_column, &value) &&
		       !(((value + machine->return_offset) ^ registers->pc) & process->code_mask);
	return registers_get(registers, machine->sp, &value) &&
	       memory_uint(process, value - machine->register_size, machine->register_size, &value) &&
	       value == registers->pc;
}
