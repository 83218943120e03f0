#include "process/machine.h"

static uint64_t offset_in_run(const struct register_run *run, int index)
{
	return (uint64_t)(run->offset + (int64_t)index * (run->stride ? run->stride : run->size));
}

bool machine_load_registers(const struct process *process, const struct register_run *runs, struct bytes bytes,
			    struct registers *registers)
{
	bool has_pc = false;

	for (const struct register_run *run = runs; run->count; run++) {
		for (int i = 0; i < run->count; i++) {
			struct reader reader = reader_at(bytes, offset_in_run(run, i), process->encoding);
			uint64_t value = reader_uint(&reader, run->size);
			if (reader.failed)
				continue;
			if (run->number == REGISTER_PC) {
				registers->pc =
					process->machine->fetches_by_all_bits ? value : value & process->code_mask;
				registers->interrupted = has_pc = true;
			} else if (run->number == REGISTER_STATUS) {
				registers->alternate_mode = value & process->machine->mode_status_bit;
			} else {
				unsigned number = run->number + (unsigned)i;
				registers_set(
					registers, number,
					value + (number == process->machine->sp ? process->machine->stack_bias : 0));
			}
		}
	}
	return has_pc;
}

size_t machine_runs_size(const struct register_run *runs)
{
	uint64_t size = 0;

	for (const struct register_run *run = runs; run->count; run++)
		size = max_u64(size, max_u64(run->offset, offset_in_run(run, run->count - 1)) + run->size);
	return (size_t)size;
}
