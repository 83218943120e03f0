#include "runtime/v8/frames.h"

#include "base/text.h"
#include "runtime/generated.h"
#include "runtime/v8/code.h"
#include "runtime/v8/machines.h"
#include "symbolize/symbols.h"

#include <inttypes.h>

/* The slots of a frame, in bytes below fp. One that is not a function's has its type in place of a context. */
enum {
	SLOT_CONTEXT = 8,
	SLOT_FUNCTION = 16,
	SLOT_BYTECODE = 32,
	SLOT_BYTECODE_OFFSET = 40,
};

enum {
	NEAR_WORDS = 2, /* a return address that no frame holds yet lies among so many on top of the stack */
};

struct naming {
	struct v8 *v8;
	const struct v8_machine *machine;
	const struct frame *frame;
	uint64_t fp;
	managed_frames frames, outer; /* in place of the native frame, and behind it */
};

bool v8_frame_is_generated(struct process *process, const struct module *module, const struct task *task,
			   const struct report_frame *frame)
{
	const char *symbol = frame->site->symbol;
	uint64_t address = frame_lookup_address(&task->stack.frames.at[frame->walked]);

	if (frame->virtual || frame->site->inlined)
		return false;
	if (module_at(process, address) != module)
		return generated_code_at(process, address);
	if (symbol)
		return text_begins_with(symbol, "Builtins_") || strstr(symbol, "embedded_blob_code");
	return frame->walked + 1 < task->stack.frames.count &&
	       task->stack.frames.at[frame->walked + 1].method == METHOD_FRAME_POINTER;
}

/* A slot below sp is not yet the frame's, or no longer. */
static uint64_t slot(const struct naming *naming, uint64_t distance)
{
	uint64_t address = naming->fp - distance;

	return naming->fp && address >= naming->frame->sp ? managed_read(naming->v8->process, address, V8_WORD) : 0;
}

static uint64_t register_of(const struct naming *naming, unsigned number)
{
	uint64_t value;

	return naming->frame->state && registers_get(&naming->frame->state->registers, number, &value) ? value : 0;
}

/* The frame has the offset of the last call, and the registers that of the bytecode that is running. */
static void push_interpreted(struct naming *naming, uint64_t shared, managed_frames *frames)
{
	struct v8 *v8 = naming->v8;
	uint64_t bytecode = v8_bytecode_of(v8, shared), saved = slot(naming, SLOT_BYTECODE_OFFSET);
	int64_t counted = v8_is_small_integer(saved) ? v8_small_integer(saved) : 0;

	if (naming->frame->exact_pc)
		counted = register_of(naming, naming->machine->bytecode) == bytecode
				  ? (int32_t)register_of(naming, naming->machine->bytecode_offset)
				  : 0;
	/* It counts from the tagged pointer. */
	int64_t offset = counted - (v8->layout->bytecode_data - 1);
	if (!bytecode || v8_object(v8, slot(naming, SLOT_BYTECODE)) != bytecode ||
	    offset >= (int64_t)v8_length(v8, bytecode))
		offset = V8_UNKNOWN;
	v8_push_bytecode(v8, shared, offset, frames);
}

/* The thread was stopped in code that has no frame, or not yet, so fp is that of the function that called it. */
static void push_caller(struct naming *naming, uint64_t shared)
{
	struct v8 *v8 = naming->v8;
	unsigned number;
	bool in_register = naming->machine->returns_through(v8->process, naming->frame->pc, &number);

	for (uint64_t i = 0; i < (in_register ? 1 : NEAR_WORDS); i++) {
		uint64_t pc = in_register ? register_of(naming, number) & v8->process->code_mask
					  : managed_read(v8->process, naming->frame->sp + i * V8_WORD, V8_WORD);
		const struct v8_code *code = generated_code_at(v8->process, pc) ? v8_code_at(v8, pc - 1) : NULL;
		if (code && v8_code_is_of(v8, code, shared)) {
			v8_code_push(v8, code, shared, pc, false, &naming->outer);
			return;
		}
	}
	push_interpreted(naming, shared, &naming->outer);
}

/* V8 may map its built-in functions a second time, near its other code. */
static const char *name_of_copy(struct v8 *v8, uint64_t address)
{
	const struct mapping *copy = mapping_at(v8->process, address);
	struct code_symbol symbol = {0};

	if (!copy || !copy->path)
		return NULL;
	uint64_t offset = copy->file_offset + (address - copy->start);
	vec_each (mapping, &v8->process->memory.mappings) {
		uint64_t twin = mapping->start + (offset - mapping->file_offset);
		if (mapping->module == v8->module && mapping->path && twin >= mapping->start && twin < mapping->end &&
		    strcmp(mapping->path, copy->path) == 0)
			symbols_cover(v8->process, v8->module, &twin, 1, &symbol);
	}
	return symbol.name;
}

static void push_stub(struct naming *naming, const struct v8_code *code)
{
	struct v8 *v8 = naming->v8;
	uint64_t address = frame_lookup_address(naming->frame);
	const char *name = map_get(&v8->stubs, address);

	if (!name) {
		name = code || module_at(v8->process, address) ? NULL : name_of_copy(v8, address);
		name = name ?: code && code->tier == V8_OTHER ? "<regular expression>" : "<V8 stub>";
		map_put(v8->arena, &v8->stubs, address, (void *)name);
	}
	managed_push(v8->arena, &v8->locations, &naming->frames, (struct location){.function = name}, ROLE_LIBRARY);
}

/* False if the frame is a function's, and that cannot be read. */
static bool name_frame(struct naming *naming, const struct report_site *site)
{
	struct v8 *v8 = naming->v8;
	const struct frame *frame = naming->frame;
	const struct v8_code *code = v8_code_at(v8, frame_lookup_address(frame));
	bool has_context = slot(naming, SLOT_CONTEXT) & 1, is_script = code && code->tier != V8_OTHER;
	uint64_t shared = has_context ? v8_shared_of(v8, slot(naming, SLOT_FUNCTION)) : 0;

	if (code && v8_code_is_of(v8, code, shared)) {
		v8_code_push(v8, code, shared, frame->pc, frame->exact_pc, &naming->frames);
		return true;
	}
	if (shared && !frame->exact_pc && !is_script) {
		push_interpreted(naming, shared, &naming->frames);
		return true;
	}
	if (shared && frame->exact_pc)
		push_caller(naming, shared);
	if (code && code->shared)
		v8_code_push(v8, code, code->shared, frame->pc, frame->exact_pc, &naming->frames);
	else if (!frame->exact_pc && (has_context || is_script))
		return false;
	else if (!site->function)
		push_stub(naming, code);
	return true;
}

void v8_frames_add(struct v8 *v8, struct task *task, struct frame_sink *out)
{
	struct naming naming = {.v8 = v8, .machine = v8_machine_of(v8->process)};
	bool doubtful = false;
	size_t unnamed = 0;

	vec_each (host, &task->native) {
		if (host->site->inlined)
			continue;
		managed_flush(v8->process, &naming.outer, host, false, out);
		naming.frame = &task->stack.frames.at[host->walked];
		/* What a scan finds may be left over from a call that has returned. */
		doubtful = naming.frame->method == METHOD_SCAN || (doubtful && naming.frame->method != METHOD_CFI);
		if (!v8_frame_is_generated(v8->process, v8->module, task, host))
			continue;
		naming.fp = register_of(&naming, naming.machine->fp);
		unnamed += doubtful || !name_frame(&naming, host->site);
		/* What a perf map calls the code stays. */
		managed_flush(v8->process, &naming.frames, host, host->site->symbol || !host->site->function, out);
	}
	if (unnamed)
		warnings_add(v8->process->warnings,
			     "thread %" PRId32
			     " has JavaScript frames that are half built, damaged or being moved by the "
			     "collector, which costs the names of %zu",
			     task->report.tid, unnamed);
}
