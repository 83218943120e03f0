#include "value/operand/block.h"

#include "symbolize/dwarf/ranges.h"

enum {
	MAX_FUNCTION_SIZE = 256 << 10
};

struct sweep {
	struct process *process;
	uint64_t pc;
	bool alternate_mode;
	uint64_t entry; /* the last address up to pc that control can reach from elsewhere */
	uint64_t budget;
	bool is_in_step, has_unknown_entries;
};

static void note_entry(struct sweep *sweep, uint64_t address)
{
	if (address <= sweep->pc)
		sweep->entry = max_u64(sweep->entry, address);
}

static void sweep_range(struct sweep *sweep, uint64_t start, uint64_t end)
{
	const struct machine *machine = sweep->process->machine;
	struct instruction instruction;

	note_entry(sweep, start);
	for (uint64_t at = start; at < end; at += instruction.size) {
		if (!sweep->budget || !code_instruction_at(sweep->process, at, sweep->alternate_mode, &instruction)) {
			sweep->has_unknown_entries = true;
			return;
		}
		sweep->budget -= min_u64(sweep->budget, instruction.size);
		sweep->is_in_step |= at == sweep->pc;
		if (instruction.flow == FLOW_JUMP && !instruction.indirect)
			note_entry(sweep, instruction.target & ~(uint64_t)machine->mode_bit);
		sweep->has_unknown_entries |= instruction.flow == FLOW_JUMP && instruction.indirect;
		if (instruction.flow == FLOW_CALL || (instruction.flow != FLOW_NEXT && !instruction.conditional))
			note_entry(sweep, at + instruction.size);
	}
}

bool block_before(struct process *process, const struct activation *activation, const struct die *function,
		  uint64_t bias, struct straight_code *block)
{
	struct sweep sweep = {process, activation->pc, activation->registers->alternate_mode,
			      .budget = MAX_FUNCTION_SIZE};

	for (struct die_ranges each = ranges_of(function); sweep.budget && ranges_next(&each);)
		sweep_range(&sweep, each.start + bias, each.end + bias);
	block->count = 0;
	block->has_unknown_entries = sweep.has_unknown_entries;
	for (uint64_t at = sweep.is_in_step ? sweep.entry : sweep.pc; at <= sweep.pc;) {
		if (block->count == BLOCK_MAX_STEPS)
			memmove(block->steps, block->steps + 1, --block->count * sizeof *block->steps);
		struct block_step *step = &block->steps[block->count++];
		step->address = at;
		if (!code_instruction_at(sweep.process, at, sweep.alternate_mode, &step->instruction))
			return false;
		at += step->instruction.size;
	}
	return block->count && block->steps[block->count - 1].address == sweep.pc;
}

size_t block_writer(const struct straight_code *block, size_t position, unsigned number)
{
	for (size_t i = position; i-- > 0;)
		if (code_written(&block->steps[i].instruction) & register_bit(number))
			return i;
	return position;
}
