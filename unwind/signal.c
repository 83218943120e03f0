#include "unwind/signal.h"

enum {
	MAX_TRAMPOLINE_SIZE = 32,
	MAX_CONTEXT_SIZE = 1024,
	MAX_VDSO_SIZE = 64 << 10,
	LAST_SIGNAL = 64,
};

static bool begins_at(struct process *process, const struct trampoline *trampoline, uint64_t address)
{
	uint8_t code[MAX_TRAMPOLINE_SIZE];

	return memory_read_some(process, address, code, trampoline->size) == trampoline->size &&
	       memcmp(code, trampoline->code, trampoline->size) == 0;
}

/* qemu-user leaves the vDSO out of its cores. That calls no function of the program, so one that returns to it is a
 * signal handler. Where all have one kind of frame, the siginfo confirms it. */
static const struct trampoline *in_missing_vdso(struct process *process, const struct registers *registers)
{
	const struct trampoline *only = arch_of(process)->trampolines;
	uint64_t vdso = process_auxv(process, AT_SYSINFO_EHDR), sp, number, code;

	if (!only || only[1].code || !only->has_siginfo || registers->interrupted || !vdso ||
	    registers->pc - vdso >= MAX_VDSO_SIZE || memory_uint(process, registers->pc, 1, &code) ||
	    mapping_at(process, registers->pc) != mapping_at(process, vdso) ||
	    !registers_get(registers, process->machine->sp, &sp))
		return NULL;
	return memory_uint(process, sp + only->siginfo_at, 4, &number) && number && number <= LAST_SIGNAL ? only : NULL;
}

const struct trampoline *signal_trampoline_at(struct process *process, const struct registers *registers)
{
	for (const struct trampoline *trampoline = arch_of(process)->trampolines; trampoline && trampoline->code;
	     trampoline++) {
		if (begins_at(process, trampoline, registers->pc - trampoline->behind))
			return trampoline;
		for (size_t i = 0; registers->interrupted && i < COUNT_OF(trampoline->starts) && trampoline->starts[i];
		     i++)
			if (begins_at(process, trampoline, registers->pc - trampoline->starts[i]))
				return trampoline;
	}
	return in_missing_vdso(process, registers);
}

bool signal_context(struct process *process, const struct trampoline *trampoline, uint64_t sp, uint64_t *context)
{
	*context = sp + trampoline->context_at;
	return !trampoline->indirect || memory_word(process, *context, context);
}

struct step signal_step(struct process *process, const struct trampoline *trampoline, struct registers *registers)
{
	uint8_t buffer[MAX_CONTEXT_SIZE];
	size_t size = (size_t)min_u64(machine_runs_size(trampoline->runs), sizeof buffer);
	uint64_t sp, context;

	if (!registers_get(registers, process->machine->sp, &sp))
		return step_failed("the signal frame cannot be found, as the stack pointer is lost");
	if (!signal_context(process, trampoline, sp, &context))
		return step_failed(memory_explain(process, "the signal frame", context));
	size_t got = memory_read_some(process, context, buffer, size);
	if (got < size)
		return step_failed(memory_explain(process, "the signal frame", context + got));

	machine_forget_registers(process->machine, registers);
	machine_load_registers(process, trampoline->runs, (struct bytes){buffer, size}, registers);
	return (struct step){.result = STEP_DONE, .from_memory = true};
}
