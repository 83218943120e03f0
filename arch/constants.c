#include "arch/constants.h"

#include "arch/arch.h"
#include "cfi/module_cfi.h"

enum {
	MAX_FUNCTION_SIZE = 256 << 10,
	MAX_STEPS = 64,
};

struct evaluation {
	struct process *process;
	const struct idioms *idioms;
	bool reads_memory; /* which holds what it held when the process died, and not earlier */
	bool failed;       /* it wrote where it may read */
	struct registers registers;

	uint8_t buffer[MAX_INSTRUCTION_SIZE];
	struct encoded code;
	struct instruction instruction;
};

static bool start(struct evaluation *evaluation, struct process *process)
{
	const struct arch *arch = arch_of(process);

	*evaluation = (struct evaluation){.process = process, .idioms = arch ? arch->idioms : NULL};
	return evaluation->idioms && evaluation->idioms->loads_address && arch->decoder;
}

static bool decode_at(struct evaluation *evaluation, uint64_t address)
{
	struct process *process = evaluation->process;
	size_t size = memory_read_some(process, address, evaluation->buffer, sizeof evaluation->buffer);

	evaluation->code =
		(struct encoded){.bytes = {evaluation->buffer, size}, .address = address, .machine = process->machine};
	evaluation->instruction = (struct instruction){0};
	return arch_of(process)->decoder->decode(&evaluation->code, &evaluation->instruction) &&
	       evaluation->instruction.size;
}

static bool get(const struct evaluation *evaluation, unsigned number, uint64_t *value)
{
	*value = 0;
	return number == DECODER_ZERO ||
	       (number < DECODER_REGISTERS && registers_get(&evaluation->registers, number, value));
}

static void put(struct evaluation *evaluation, unsigned number, bool known, uint64_t value)
{
	if (known)
		registers_set(&evaluation->registers, number, value);
	else
		registers_forget(&evaluation->registers, number);
}

static void apply(struct evaluation *evaluation, const struct effect *effect)
{
	uint64_t base, other = 0, value = 0;
	bool known = get(evaluation, effect->base, &base) && get(evaluation, effect->other, &other);
	uint64_t sum = base + other + (uint64_t)(int64_t)effect->offset;

	if (effect->kind == EFFECT_STORE) {
		evaluation->failed |= known;
	} else if (effect->kind == EFFECT_LOAD) {
		for (unsigned number = 0; number <= DECODER_OTHER; number++) {
			if (!(effect->mask & register_bit(number)))
				continue;
			bool loaded =
				known && evaluation->reads_memory && memory_word(evaluation->process, sum, &value);
			put(evaluation, number, loaded, value);
			sum += evaluation->process->encoding.word;
		}
	} else {
		put(evaluation, effect->to, known && (effect->kind == EFFECT_SET || effect->kind == EFFECT_ADD), sum);
	}
}

static void execute(struct evaluation *evaluation)
{
	const struct instruction *instruction = &evaluation->instruction;
	uint64_t address;
	unsigned number;

	if (evaluation->idioms->loads_address(&evaluation->code, &number, &address)) {
		put(evaluation, number, true, address);
		return;
	}
	for (size_t i = 0; i < instruction->effect_count && !instruction->conditional; i++)
		apply(evaluation, &instruction->effects[i]);
	evaluation->registers.known.bits[0] &= ~instruction->clobbers;
}

/* Where the code begins that every way to the call runs through, or 0. Compilers let several ways share the tail of
 * the code that sets up a call. */
static uint64_t start_of_block(struct evaluation *evaluation, uint64_t return_address)
{
	const struct instruction *instruction = &evaluation->instruction;
	struct module *module = module_at(evaluation->process, return_address - 1);
	bool has_call = false;
	struct fde fde;

	if (!module || !cfi_module_find(evaluation->process, module, return_address - 1, &fde) ||
	    fde.end - fde.start > MAX_FUNCTION_SIZE)
		return 0;
	uint64_t first = fde.start + fde.section->bias, block = first;
	for (uint64_t at = first; at - first < fde.end - fde.start; at += instruction->size) {
		if (!decode_at(evaluation, at))
			return 0;
		uint64_t next = at + instruction->size;
		has_call |= next == return_address && instruction->flow == FLOW_CALL;
		if (next < return_address && instruction->flow != FLOW_NEXT && !instruction->conditional)
			block = max_u64(block, next);
		if (instruction->flow == FLOW_JUMP && instruction->target < return_address)
			block = max_u64(block, instruction->target);
	}
	return has_call ? block : 0;
}

struct call_constants constants_of_call(struct process *process, uint64_t return_address)
{
	struct call_constants constants = {0};
	struct evaluation evaluation;
	uint64_t at = start(&evaluation, process) ? start_of_block(&evaluation, return_address) : 0;

	for (; at && at < return_address && decode_at(&evaluation, at); at += evaluation.instruction.size) {
		if (at + evaluation.instruction.size == return_address)
			for (size_t i = 0; i < IDIOM_ARGUMENTS; i++)
				get(&evaluation, evaluation.idioms->arguments[i], &constants.argument[i]);
		execute(&evaluation);
	}
	return constants;
}

uint64_t constants_result(struct process *process, uint64_t function, uint64_t argument)
{
	struct evaluation evaluation;
	const struct instruction *instruction = &evaluation.instruction;
	uint64_t at = function, result;

	if (!start(&evaluation, process))
		return 0;
	evaluation.reads_memory = true;
	put(&evaluation, evaluation.idioms->arguments[0], true, argument);
	for (unsigned step = 0; step < MAX_STEPS && !evaluation.failed && decode_at(&evaluation, at); step++) {
		if (instruction->conditional || instruction->indirect || instruction->flow == FLOW_CALL ||
		    instruction->flow == FLOW_STOP)
			break;
		if (instruction->flow == FLOW_RETURN)
			return get(&evaluation, evaluation.idioms->result, &result) ? result : 0;
		execute(&evaluation);
		at = instruction->flow == FLOW_JUMP ? instruction->target : at + instruction->size;
	}
	return 0;
}

uint64_t constants_kept_argument(struct process *process, const struct registers *frame, unsigned index)
{
	static const uint64_t mark = 0xa5a5a5a5a5a5a5a5; /* stands for the argument */
	struct module *module = module_at(process, frame->pc - 1);
	struct evaluation evaluation;
	const struct instruction *instruction = &evaluation.instruction;
	uint64_t value;
	struct fde fde;

	if (frame->interrupted || !start(&evaluation, process) || !module ||
	    !cfi_module_find(process, module, frame->pc - 1, &fde))
		return 0;
	put(&evaluation, evaluation.idioms->arguments[index], true, mark);
	uint64_t at = fde.start + fde.section->bias;
	for (unsigned step = 0; at != frame->pc; step++, at += instruction->size) {
		if (step == MAX_STEPS || !decode_at(&evaluation, at) ||
		    (instruction->flow != FLOW_NEXT && instruction->flow != FLOW_CALL))
			return 0;
		execute(&evaluation);
		if (instruction->flow == FLOW_CALL)
			evaluation.registers.known.bits[0] &= process->machine->preserved.bits[0];
	}
	for (unsigned number = 0; number < DECODER_REGISTERS; number++)
		if (get(&evaluation, number, &value) && value == mark && registers_get(frame, number, &value))
			return value;
	return 0;
}
