#include "process/thread.h"

struct bytes thread_note(const struct process *process, const struct thread *thread, uint32_t type, uint8_t *buffer,
			 size_t size)
{
	return (struct bytes){buffer, process->source->read_note(process->source, thread, type, buffer, size)};
}

bool thread_registers(const struct process *process, const struct thread *thread, bool for_values,
		      struct registers *registers)
{
	bool has_pc = false;
	uint8_t buffer[1024];

	*registers = (struct registers){0};
	for (const struct register_note *note = process->machine->notes; note->type; note++) {
		if (note->for_values && !for_values)
			continue;
		struct bytes data = note->type == NT_PRSTATUS
					    ? thread->general
					    : thread_note(process, thread, note->type, buffer, sizeof buffer);
		has_pc |= machine_load_registers(process, note->runs, data, registers);
	}
	uint64_t steady = process->machine->steady_value ? process->machine->steady_value(process, thread) : 0;
	if (steady)
		registers_set(registers, process->machine->steady_register, steady);
	return has_pc;
}

uint64_t thread_pointer(const struct process *process, const struct thread *thread)
{
	const struct machine *machine = process->machine;
	uint8_t buffer[64];

	if (!machine || !machine->thread_pointer.note)
		return 0;
	struct thread_pointer place = machine->thread_pointer;
	struct bytes note = place.note == NT_PRSTATUS ? thread->general
						      : thread_note(process, thread, place.note, buffer, sizeof buffer);
	struct reader reader = reader_at(note, place.offset, process->encoding);
	uint64_t value = reader_word(&reader);
	return value - min_u64(value, place.bias);
}
