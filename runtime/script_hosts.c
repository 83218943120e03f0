#include "runtime/script_hosts.h"

#include "base/text.h"
#include "cfi/module_cfi.h"

enum {
	MAX_SEARCHED_SIZE = 64 << 10
};

const struct report_frame *script_next_host(const struct task *task, const struct report_frame *frame)
{
	for (size_t i = frame ? (size_t)(frame - task->native.at) + 1 : 0; i < task->native.count; i++)
		if (script_is_host(&task->native.at[i]))
			return &task->native.at[i];
	return NULL;
}

bool script_symbol_begins(const struct report_frame *frame, const char *prefix)
{
	return frame->site->symbol && text_begins_with(frame->site->symbol, prefix);
}

bool script_is_inside(const struct script_reader *reader, const struct report_frame *frame)
{
	return frame->site->module && frame->site->module->start == reader->module->start;
}

bool script_may_hold_state(const struct script_reader *reader, const struct task *task,
			   const struct report_frame *frame)
{
	const struct report_frame *caller = script_next_host(task, frame);

	return script_is_inside(reader, frame) || script_is_compiled(reader, frame) ||
	       (caller ? task->stack.frames.at[caller->walked].after_gap : !task->stack.complete);
}

/* Where the frame's part of the stack ends. The last frame on a stack has all the rest of it. */
static uint64_t end_of(const struct script_reader *reader, const struct task *task, const struct report_frame *frame)
{
	const struct report_frame *caller = script_next_host(task, frame);
	const struct mapping *stack = mapping_at(reader->process, frame->sp);

	if (!stack)
		return frame->sp;
	return caller && caller->sp >= frame->sp && caller->sp < stack->end ? caller->sp
	       : caller || task->stack.complete                             ? frame->sp
									    : stack->end;
}

const struct report_frame *script_host_holding(const struct script_reader *reader, const struct task *task,
					       const struct report_frame *from, uint64_t address)
{
	for (from = from ?: script_next_host(task, NULL); from; from = script_next_host(task, from))
		if (from->sp <= address && address < end_of(reader, task, from))
			return from;
	return NULL;
}

struct script_function script_function_at(struct script_reader *reader, uint64_t address)
{
	struct script_function *function = map_get(&reader->functions, address);
	struct fde fde;

	if (function)
		return *function;
	function = arena_new(reader->process->arena, struct script_function);
	if (reader->module && module_at(reader->process, address) == reader->module &&
	    cfi_module_find(reader->process, reader->module, address, &fde))
		*function = (struct script_function){fde.start + reader->module->bias, fde.end - fde.start};
	map_put(reader->process->arena, &reader->functions, address, function);
	return *function;
}

static bool may_be_object(const struct script_reader *reader, uint64_t word)
{
	const struct mapping *mapping = word % SCRIPT_WORD ? NULL : mapping_at(reader->process, word);

	return mapping && mapping->flags & PF_W;
}

bool script_search_stack(struct script_reader *reader, uint64_t low, uint64_t high, script_test *test, void *data)
{
	uint64_t size = high > low ? min_u64(high - low, MAX_SEARCHED_SIZE) : 0;

	for (uint64_t offset = 0; offset < size && script_may_read(reader); offset += SCRIPT_WORD) {
		uint64_t word = script_word(reader, low + offset);
		if (may_be_object(reader, word) && test(data, word, low + offset))
			return true;
	}
	return false;
}

bool script_search_frame(struct script_reader *reader, const struct task *task, const struct report_frame *frame,
			 script_test *test, void *data)
{
	const struct registers *registers = task_registers(task, frame);
	uint64_t word;

	/* Only those of an interrupted frame, since which others are kept depends on the options. */
	for (unsigned i = 0; registers && registers->interrupted && i < REGISTER_COUNT; i++)
		if (registers_get(registers, i, &word) && may_be_object(reader, word) && test(data, word, 0))
			return true;
	return script_search_stack(reader, frame->sp, end_of(reader, task, frame), test, data);
}

struct script_moment script_moment_of(const struct task *task, const struct report_frame *loop)
{
	for (size_t i = loop ? loop->walked + 1 : 0; i-- > 0;) {
		const struct frame_state *state = task->stack.frames.at[i].state;
		if (state && state->registers.interrupted)
			return (struct script_moment){&state->registers, i == loop->walked};
	}
	return (struct script_moment){0};
}

uint64_t script_current_pc(struct script_moment moment, uint64_t first, uint64_t last, uint64_t step, uint64_t saved)
{
	uint64_t lowest = UINT64_MAX, highest = 0, value;

	for (unsigned i = 0; moment.registers && i < REGISTER_COUNT; i++)
		if (registers_get(moment.registers, i, &value) && value >= first && value <= last &&
		    (value - first) % step == 0) {
			lowest = min_u64(lowest, value);
			highest = max_u64(highest, value);
		}
	if (highest && highest - lowest <= step)
		return highest;
	return moment.in_loop ? 0 : saved;
}
