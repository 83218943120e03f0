#include "runtime/hotspot/frames.h"

#include "runtime/hotspot/rows.h"
#include "runtime/hotspot/virtual.h"

#include <inttypes.h>

struct naming {
	struct vm *vm;
	uint64_t thread; /* the JavaThread, or 0 */
	managed_frames frames;
	uint64_t unfilled; /* interpreted frames that deoptimization has made room for, and not filled in */
	bool doubtful;     /* a guess has led here */
	bool below_java;   /* the frame before was a Java method's */
};

static uint64_t register_of(const struct frame *frame, unsigned number)
{
	uint64_t value;

	return frame->state && registers_get(&frame->state->registers, number, &value) ? value : 0;
}

static bool push_stub(struct naming *naming, const char *name)
{
	struct vm *vm = naming->vm;

	managed_push(vm->arena, &vm->locations, &naming->frames, (struct location){.function = name}, ROLE_LIBRARY);
	return true;
}

static bool push_interpreted(struct naming *naming, const struct code_blob *blob, const struct frame *frame)
{
	struct vm *vm = naming->vm;
	uint64_t fp = register_of(frame, vm->machine->fp), framed = 0;
	const struct java_method *method;
	int64_t offset = NO_BYTECODE;

	if (naming->unfilled) {
		naming->unfilled--;
		return false;
	}
	bool entering = frame->exact_pc && code_is_method_entry(vm, frame->pc, &framed);
	if (entering &&
	    (frame->pc < framed || frame->sp > fp + (uint64_t)(int64_t)vm->machine->bytecode_slot * VM_WORD)) {
		method = method_at(vm, register_of(frame, vm->machine->method));
	} else if (frame->exact_pc && rows_interpreter_is_leaving(vm, frame->pc)) {
		return push_stub(naming, blob->name);
	} else {
		method = code_interpreted(vm, fp, &offset);
		/* The frame has the place of the last call, and a register the present one. */
		uint64_t bytecode = frame->exact_pc ? register_of(frame, vm->machine->bytecode) : 0;
		if (method && bytecode - method->code < method->code_size)
			offset = (int64_t)(bytecode - method->code);
	}
	if (method)
		method_push(vm, method, offset, &naming->frames);
	return method;
}

static bool push_frame(struct naming *naming, const struct code_blob *blob, const struct frame *frame)
{
	struct vm *vm = naming->vm;

	if (blob->kind == BLOB_INTERPRETER)
		return push_interpreted(naming, blob, frame);
	if (blob->kind == BLOB_METHOD)
		return code_push_compiled(
			vm, blob, frame->exact_pc ? frame->pc : code_original_pc(vm, blob, frame->pc, frame->sp),
			&naming->frames);
	if (rows_is_call_stub(vm, frame->pc))
		return push_stub(naming, "call_stub");
	/* A virtual thread returns to a stub where the rest of its frames are still on the heap. */
	uint64_t mounted = naming->below_java ? threads_mounted(vm, naming->thread) : 0;
	if (mounted && !virtual_push_frames(vm, mounted, &naming->frames) && naming->frames.count)
		return true;
	return push_stub(naming, blob->name);
}

/* A thread that has left Java code has recorded its last frame there. */
static bool is_last_java_frame(const struct naming *naming, const struct frame *frame)
{
	struct vm *vm = naming->vm;
	uint64_t anchor = vm_address(vm, naming->thread, "JavaThread::_anchor");
	uint64_t sp = vm_read(vm, anchor, "JavaFrameAnchor::_last_Java_sp"), fp = register_of(frame, vm->machine->fp);

	return sp && (sp == frame->sp || (fp && fp == vm_read(vm, anchor, "JavaFrameAnchor::_last_Java_fp")));
}

void java_frames_add(struct vm *vm, struct task *task, struct frame_sink *out)
{
	struct naming naming = {.vm = vm, .thread = threads_find(vm, task->report.tid)};
	uint64_t unpacked = naming.thread ? vm_read(vm, naming.thread, "JavaThread::_vframe_array_head") : 0;
	const struct code_blob *callee = NULL;
	size_t unnamed = 0;

	task->report.name =
		objects_string(vm, objects_object(vm, threads_object(vm, naming.thread), "name")) ?: task->report.name;
	naming.unfilled = unpacked ? vm_read(vm, unpacked, "vframeArray::_frames") : 0;
	vec_each (host, &task->native) {
		const struct frame *frame = &task->stack.frames.at[host->walked];
		if (host->virtual || host->site->inlined)
			continue;
		const struct code_blob *blob = code_blob_at(vm, frame_lookup_address(frame));
		/* Return addresses of earlier calls lie all over a stack, and would name methods that have returned. */
		naming.doubtful |= frame->method == METHOD_SCAN ||
				   (callee && host->guessed && frame->method != METHOD_CODE_ANALYSIS);
		if (naming.doubtful && (frame->method == METHOD_SIGNAL || (blob && is_last_java_frame(&naming, frame))))
			naming.doubtful = false;
		if (blob && (naming.doubtful || !push_frame(&naming, blob, frame)))
			unnamed++;
		managed_flush(vm->process, &naming.frames, host, true, out);
		naming.below_java = blob && (blob->kind == BLOB_METHOD || blob->kind == BLOB_INTERPRETER);
		callee = blob;
	}
	if (unnamed)
		warnings_add(vm->process->warnings,
			     "thread %" PRId32
			     " has a Java frame that is half built or damaged, which costs the names of %zu",
			     task->report.tid, unnamed);
}
