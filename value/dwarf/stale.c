#include "value/dwarf/stale.h"

#include "arch/arch.h"
#include "value/code.h"
#include "value/dwarf/dw.h"

enum {
	MAX_EPILOGUE = 32, /* instructions */
	MAX_PROLOGUE_SIZE = 1024,
	PROBED_FRAME_SIZE = 4096, /* a larger frame is made in several steps */
	MAX_PUSHED_SIZE = 512,    /* of the arguments of one call */
	AT_PACKAGE_NAME = 0x2905, /* on each of Go's units */
};

#define REALIGNED UINT64_MAX

static uint64_t sp_at_entry(const struct machine *machine, const struct activation *activation)
{
	return activation->cfa + (uint64_t)(int64_t)machine->cfa_to_sp -
	       (machine->has_link_register ? 0 : machine->register_size);
}

/* The registers that the instruction writes. It also moves `sp`, which becomes 0 if that is not known. */
static uint64_t follow(const struct instruction *instruction, unsigned sp_number, uint64_t *sp)
{
	struct instruction rest = *instruction;

	for (struct effect *effect = rest.effects; effect < rest.effects + rest.effect_count; effect++) {
		if (effect->kind != EFFECT_SET || effect->to != sp_number || effect->base != sp_number)
			continue;
		*sp += (uint64_t)(int64_t)effect->offset;
		effect->to = DECODER_OTHER;
	}
	uint64_t written = code_written(&rest);
	if (written & register_bit(sp_number))
		*sp = 0;
	return written;
}

/* If the frame is gone at the next jump or return, then each register that a callee preserves, and that nothing writes
 * until there, is the caller's already. */
static void mark_restored(struct process *process, const struct activation *activation, struct scopes *scopes)
{
	const struct machine *machine = process->machine;
	uint64_t sp = activation->registers->value[machine->sp], pc = activation->pc, written = 0;
	struct instruction instruction;

	for (unsigned i = 0; i < MAX_EPILOGUE; i++) {
		if (!code_instruction_at(process, pc, activation->registers->alternate_mode, &instruction) ||
		    instruction.flow == FLOW_CALL)
			return;
		if (instruction.flow != FLOW_NEXT && instruction.flow != FLOW_RETURN &&
		    sp != sp_at_entry(machine, activation))
			return;
		written |= follow(&instruction, machine->sp, &sp);
		if (instruction.flow != FLOW_NEXT && instruction.conditional)
			return;
		if (instruction.flow != FLOW_NEXT) {
			uint64_t restored = machine->preserved.bits[0] & ~written & ~register_bit(machine->sp);
			scopes->stale.bits[0] |= restored & UINT32_MAX;
			scopes->is_leaving = sp != 0;
			return;
		}
		pc += instruction.size;
	}
}

static bool saves_register(const struct machine *machine, const struct instruction *instruction)
{
	return instruction->effects->kind == EFFECT_STORE && instruction->effects->mask & machine->preserved.bits[0];
}

/* How far the function's body has sp below that at its entry, by the first run of instructions that save registers
 * and make room. 0 if that does not tell, or REALIGNED. */
static uint64_t body_size(struct process *process, const struct activation *activation, struct scopes *scopes)
{
	const uint64_t top = UINT32_MAX;
	uint64_t sp = top;
	Dwarf_Addr entry;

	if (dwarf_entrypc(&scopes->function, &entry) != 0)
		return 0;
	for (uint64_t pc = entry; pc - entry < MAX_PROLOGUE_SIZE && dwarf_haspc(&scopes->function, pc) > 0;) {
		struct instruction instruction;
		uint64_t before = sp;
		if (!code_instruction_at(process, pc + scopes->bias, activation->registers->alternate_mode,
					 &instruction))
			return 0;
		pc += instruction.size;
		if (instruction.flow == FLOW_RETURN && sp == top)
			continue;
		follow(&instruction, process->machine->sp, &sp);
		if (!sp || sp > before)
			return 0;
		/* With a frame pointer, the stack is about to be realigned. */
		if (sp == before && sp != top)
			return instruction.effect_count && instruction.effects->kind == EFFECT_SET &&
					       instruction.effects->base == process->machine->sp &&
					       instruction.effects->to == arch_of(process)->decoder->frame_registers[0]
				       ? REALIGNED
				       : top - sp;
		if (sp < before && !saves_register(process->machine, &instruction))
			return top - sp;
	}
	return 0;
}

static bool counts_from_sp(const struct machine *machine, Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *base;
	size_t count;

	return dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &base, &count) == 0 &&
	       count == 1 && base->atom == DW_OP_reg0 + machine->sp;
}

void stale_find(struct process *process, const struct activation *activation, struct scopes *scopes)
{
	const struct machine *machine = process->machine;

	if (scopes->has_stale || !activation->registers || !activation->cfa ||
	    !register_set_has(&activation->registers->known, machine->sp))
		return;
	scopes->has_stale = true;
	/* Go has a convention of its own, and passes arguments in such registers. */
	if (activation->exact_pc && !dwarf_hasattr(&scopes->unit, AT_PACKAGE_NAME))
		mark_restored(process, activation, scopes);
	if (!counts_from_sp(machine, &scopes->function) || (!activation->exact_pc && machine->has_link_register))
		return;
	uint64_t body = body_size(process, activation, scopes);
	uint64_t now = sp_at_entry(machine, activation) - activation->registers->value[machine->sp];
	bool has_pushed =
		!machine->has_link_register && body < PROBED_FRAME_SIZE && now > body && now - body <= MAX_PUSHED_SIZE;
	if (body == REALIGNED ? scopes->is_leaving : body && (has_pushed || (now < body && activation->exact_pc)))
		scopes->stale.bits[0] |= register_bit(machine->sp);
}

static void list_accesses(struct process *process, const struct activation *activation, struct scopes *scopes)
{
	struct instruction instruction;
	Dwarf_Addr entry;

	scopes->has_accesses = true;
	if (dwarf_entrypc(&scopes->function, &entry) != 0)
		return;
	entry += scopes->bias;
	if (activation->pc - entry >= MAX_PROLOGUE_SIZE)
		return;
	for (uint64_t pc = entry; pc - entry < MAX_PROLOGUE_SIZE; pc += instruction.size) {
		if (!code_instruction_at(process, pc, activation->registers->alternate_mode, &instruction) ||
		    instruction.flow != FLOW_NEXT)
			return;
		for (const struct effect *effect = instruction.effects;
		     effect < instruction.effects + instruction.effect_count; effect++)
			if (effect->kind == EFFECT_STORE || effect->kind == EFFECT_LOAD)
				vec_push(process->arena, &scopes->accesses,
					 (struct slot_access){effect->base, effect->offset,
							      effect->kind == EFFECT_STORE && pc >= activation->pc});
	}
}

bool stale_is_unfilled(struct process *process, const struct activation *activation, struct scopes *scopes,
		       uint64_t base, int64_t offset)
{
	if (!activation->exact_pc || !activation->registers)
		return false;
	if (!scopes->has_accesses)
		list_accesses(process, activation, scopes);
	vec_each (access, &scopes->accesses)
		if (access->base == base && access->offset == offset)
			return access->is_store_ahead;
	return false;
}
