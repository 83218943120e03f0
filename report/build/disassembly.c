#include "report/build/disassembly.h"

#include "arch/disassembler.h"
#include "cfi/module_cfi.h"
#include "symbolize/symbols.h"
#include "value/code.h"
#include "value/target.h"

enum {
	BEFORE = 8, /* instructions */
	AFTER = 4,
	MAX_DISTANCE = 1 << 20, /* from the function's start */
};

static const struct report_frame *default_frame(const struct builder *builder, const struct task *task)
{
	const struct report_crash *crash = &builder->report->crash;
	const struct report_frame *found = NULL;

	/* The outermost interrupted frame up to the blamed one is the fault's, even where a handler has caught it. */
	vec_each (frame, &task->report.frames) {
		const struct frame *walked = &task->stack.frames.at[frame->walked];
		if (frame->scripted || !memory_is_code(builder->process, frame_lookup_address(walked)))
			continue;
		bool is_blamed = task == builder->culprit && crash->blamed && frame->walked == crash->blamed->walked;
		if (!found || (walked->exact_pc && frame->walked != found->walked && !frame->trampoline) ||
		    (is_blamed && !crash->address.known && frame->walked != found->walked))
			found = frame;
		if (is_blamed || !crash->blamed)
			break;
	}
	return found;
}

/* Where decoding can begin so that it is in step at the address. */
static uint64_t start_before(struct process *process, uint64_t address, bool *alternate_mode)
{
	struct module *module = module_at(process, address);
	const struct code_symbol *symbol = module ? symbols_at(process, module, address) : NULL;
	struct fde fde;

	if (symbol) {
		*alternate_mode = symbol->alternate_mode;
		return symbol->start;
	}
	return module && cfi_module_find(process, module, address, &fde) ? module->bias + fde.start : 0;
}

static size_t add_instruction(struct builder *builder, struct disassembler *disassembler, uint64_t address,
			      bool alternate_mode, struct report_answers *answers)
{
	struct process *process = builder->process;
	uint8_t buffer[MAX_INSTRUCTION_SIZE];
	struct encoded code = code_encoded_at(process, address, alternate_mode, buffer);
	struct report_instruction line = {.address = address, .bytes = ""};
	struct instruction instruction;
	size_t size = disassembler_text(disassembler, &code, &line.text);

	for (size_t i = 0; i < size; i++)
		line.bytes = arena_printf(builder->arena, "%s%02x", line.bytes, buffer[i]);
	if (code_instruction_at(process, address, alternate_mode, &instruction) && instruction.size == size &&
	    !instruction.indirect && (instruction.flow == FLOW_CALL || instruction.flow == FLOW_JUMP))
		line.target = target_symbol(process, instruction.target);
	if (size)
		vec_push(builder->arena, &answers->disassembly, line);
	return size;
}

void disassembly_add(struct builder *builder, const struct task *task, const struct report_frame *frame,
		     struct report_answers *answers)
{
	struct process *process = builder->process;
	const char *failure = "no frame stands in code";
	uint64_t starts[BEFORE + 1];
	size_t count = 0, size = 1;

	frame = frame ?: default_frame(builder, task);
	const struct frame *walked = frame ? &task->stack.frames.at[frame->walked] : NULL;
	struct disassembler *disassembler = walked ? disassembler_open(process, &failure) : NULL;
	if (!disassembler) {
		warnings_add(process->warnings, "there is no disassembly: %s", failure);
		return;
	}
	uint64_t current = frame_lookup_address(walked);
	bool alternate_mode = walked->state && walked->state->registers.alternate_mode;
	uint64_t at = start_before(process, current, &alternate_mode);
	for (; at && at <= current && current - at < MAX_DISTANCE && size; at += size) {
		uint8_t buffer[MAX_INSTRUCTION_SIZE];
		struct encoded code = code_encoded_at(process, at, alternate_mode, buffer);
		starts[count++ % COUNT_OF(starts)] = at;
		size = disassembler_text(disassembler, &code, NULL);
	}
	bool is_in_step = count && size && (walked->exact_pc ? at - size : at) == walked->pc;
	at = is_in_step ? starts[count > BEFORE ? count % COUNT_OF(starts) : 0] : walked->pc;
	answers->disassembled = frame->site;
	for (unsigned after = 0;
	     after < AFTER && (size = add_instruction(builder, disassembler, at, alternate_mode, answers));
	     at += size) {
		vec_last(&answers->disassembly)->is_current = current - at < size;
		after += at > current;
	}
	if (!answers->disassembly.count)
		warnings_add(process->warnings,
			     "there is no disassembly: the code is neither in the core nor in a file");
}
