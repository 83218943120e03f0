/* At a call, the VM's own records say where the caller is. A thread that was stopped anywhere else may be between two
 * frames, so each way that may apply is tried until one leads to a sound caller. */
#include "runtime/hotspot/rows.h"

enum {
	CONTEXT = 16, /* bytes on each side of the pc that patterns may cover */
	MAX_PROLOGUE = 256,
	CALL_STUB_REACH = 512, /* on each side of its return address */
	MAX_ARGUMENTS_SIZE = 1 << 20,
};

struct attempt {
	struct vm *vm;
	const struct code_blob *blob;
	const struct registers *registers;
	struct vm_way way; /* the last that was tried */
};

struct caller {
	uint64_t pc, sp, fp;
};

static bool evaluate(const struct attempt *attempt, struct vm_operand operand, uint64_t *value)
{
	if (!registers_get(attempt->registers, operand.base, value))
		return false;
	*value += (uint64_t)(int64_t)operand.offset;
	return !operand.load || memory_word(attempt->vm->process, *value, value);
}

bool rows_is_call_stub(const struct vm *vm, uint64_t pc)
{
	return pc - vm_read(vm, 0, "StubRoutines::_call_stub_return_address") + CALL_STUB_REACH <
	       (uint64_t)2 * CALL_STUB_REACH;
}

/* Whether Java code can return to such a frame. A compiled one, which shows little by itself, needs `depth` more. */
static bool is_sound(struct vm *vm, struct caller frame, unsigned depth)
{
	const struct code_blob *blob = code_blob_at(vm, frame.pc - 1);
	int64_t offset;

	if (!blob)
		return false;
	if (blob->kind == BLOB_INTERPRETER)
		return frame.fp >= frame.sp && code_interpreted(vm, frame.fp, &offset);
	if (blob->kind != BLOB_METHOD || !depth || !blob->frame_size || (blob->method && blob->method->is_native))
		return blob->kind != BLOB_ADAPTER;
	uint64_t end = frame.sp + blob->frame_size;
	uint64_t pc = vm_word(vm, end - VM_WORD) & vm->process->code_mask;
	return is_sound(vm, (struct caller){pc, end, vm_word(vm, end - FRAME_END)}, depth - 1);
}

/* A return address that an earlier call left on the stack gives itself away by a call of another method. */
static bool calls_another(const struct attempt *attempt, uint64_t return_address)
{
	struct vm *vm = attempt->vm;
	const struct code_blob *caller = code_blob_at(vm, return_address - 1);
	const struct code_blob *callee = code_blob_at(vm, vm->machine->call_target(vm->process, return_address));

	return attempt->blob->kind == BLOB_METHOD && caller->kind == BLOB_METHOD && callee && callee != caller &&
	       callee->method && !callee->method->is_native && callee->method != attempt->blob->method;
}

static bool try_way(struct attempt *attempt, struct vm_way way)
{
	struct vm *vm = attempt->vm;
	struct caller caller = {0};
	uint64_t sp = 0;

	attempt->way = way;
	evaluate(attempt, way.fp, &caller.fp);
	if (!evaluate(attempt, way.pc, &caller.pc) || !evaluate(attempt, way.sp, &caller.sp))
		return false;
	caller.pc &= vm->process->code_mask;
	if (registers_get(attempt->registers, vm->machine->sp, &sp) && attempt->blob->kind != BLOB_INTERPRETER &&
	    (caller.sp < sp || caller.sp - sp > attempt->blob->frame_size + MAX_ARGUMENTS_SIZE))
		return false;
	if (attempt->blob->kind == BLOB_STUB && module_at(vm->process, caller.pc))
		return !attempt->registers->interrupted || rows_is_call_stub(vm, attempt->registers->pc);
	return is_sound(vm, caller, 2) && !calls_another(attempt, caller.pc);
}

static struct vm_way by_frame_pointer(const struct vm_machine *machine)
{
	return (struct vm_way){
		{machine->fp, true, FRAME_RETURN}, {machine->fp, false, FRAME_END}, {machine->fp, true, 0}};
}

static struct vm_way by_size(const struct vm_machine *machine, uint64_t size)
{
	int32_t end = (int32_t)size;

	return (struct vm_way){
		{machine->sp, true, end - VM_WORD}, {machine->sp, false, end}, {machine->sp, true, end - FRAME_END}};
}

static const struct vm_pattern *pattern_at(const struct vm *vm, const struct vm_pattern *patterns, uint64_t pc)
{
	uint8_t buffer[2 * CONTEXT];
	struct bytes code = {buffer, memory_read_some(vm->process, pc - CONTEXT, buffer, sizeof buffer)};

	for (; patterns->code; patterns++)
		if (vm_pattern_fits(patterns->code, code, CONTEXT))
			return patterns;
	return NULL;
}

bool rows_interpreter_is_leaving(const struct vm *vm, uint64_t pc)
{
	return pattern_at(vm, vm->machine->interpreter, pc);
}

static bool try_on_the_way(struct attempt *attempt)
{
	const struct vm_machine *machine = attempt->vm->machine;

	for (size_t i = 0; i < COUNT_OF(machine->on_the_way); i++)
		if (try_way(attempt, machine->on_the_way[i]))
			return true;
	return false;
}

static bool leave_interpreter(struct attempt *attempt)
{
	struct vm *vm = attempt->vm;
	const struct vm_machine *machine = vm->machine;
	uint64_t pc = attempt->registers->pc, framed;
	struct vm_way way = by_frame_pointer(machine);

	/* The callee has made room for its variables, which moved sp from where a compiled caller has it. */
	way.sp = (struct vm_operand){machine->fp, true, FRAME_SENDER_SP};
	if (attempt->registers->interrupted) {
		const struct vm_pattern *pattern = pattern_at(vm, machine->interpreter, pc);
		if (pattern)
			return try_way(attempt, pattern->way);
		bool entering = code_is_method_entry(vm, pc, &framed);
		if (entering && pc < framed)
			return try_on_the_way(attempt);
		if (entering && pc - framed <= machine->until_sender_saved)
			way.sp = (struct vm_operand){machine->sender_sp, false, 0};
		return try_way(attempt, way);
	}
	/* While a frame is deoptimized, the interpreted ones that replace it are linked before they are filled in. */
	attempt->way = way;
	return true;
}

static bool leave_method(struct attempt *attempt)
{
	struct vm *vm = attempt->vm;
	const struct vm_machine *machine = vm->machine;
	const struct code_blob *blob = attempt->blob;
	uint64_t pc = attempt->registers->pc, sp;
	struct vm_way whole = by_size(machine, blob->frame_size);
	bool is_native = blob->method && blob->method->is_native;

	/* A native method's wrapper keeps a frame pointer, and the one that runs a virtual thread changes its size. */
	if (!attempt->registers->interrupted && is_native && try_way(attempt, by_frame_pointer(machine)))
		return true;
	if (!registers_get(attempt->registers, machine->sp, &sp))
		return false;
	if (!attempt->registers->interrupted) {
		attempt->way = whole;
		return code_has_scope(vm, blob, code_original_pc(vm, blob, pc, sp)) || try_way(attempt, whole) ||
		       try_way(attempt, by_size(machine, blob->frame_size + machine->leaf_padding));
	}
	const struct vm_pattern *pattern = pattern_at(vm, machine->compiled, pc);
	if (pattern)
		return try_way(attempt, pattern->way);
	if (!blob->frame_size || (pc < blob->entry && blob->entry < blob->frame_complete))
		return try_way(attempt, machine->at_entry);
	if (pc < blob->frame_complete && pc - blob->entry < MAX_PROLOGUE)
		return try_way(attempt,
			       machine->in_prologue(memory_load(vm->process, blob->entry, pc - blob->entry), whole));
	return (is_native && try_way(attempt, by_frame_pointer(machine))) || try_way(attempt, whole) ||
	       try_way(attempt, machine->at_entry);
}

/* The stub that guards a compiled method's entry pushes -1 before it makes its frame. */
static bool try_stub_frame(struct attempt *attempt)
{
	struct vm_way way = by_frame_pointer(attempt->vm->machine);
	uint64_t pushed;

	if (try_way(attempt, way))
		return true;
	if (!evaluate(attempt, way.pc, &pushed) || pushed != UINT64_MAX)
		return false;
	way.pc.offset += VM_WORD;
	way.sp.offset += VM_WORD;
	return try_way(attempt, way);
}

static bool leave_stub(struct attempt *attempt)
{
	struct vm *vm = attempt->vm;
	const struct vm_machine *machine = vm->machine;
	uint64_t size = attempt->blob->frame_size, fp;
	int64_t offset;

	if (!attempt->registers->interrupted)
		return (size && try_way(attempt, by_size(machine, size))) || try_stub_frame(attempt);
	const struct vm_pattern *pattern = pattern_at(vm, machine->compiled, attempt->registers->pc);
	if (pattern)
		return try_way(attempt, pattern->way);
	/* In a stub without a frame of its own, fp may be that of an interpreted frame, however far out. */
	if (registers_get(attempt->registers, machine->fp, &fp) && !code_interpreted(vm, fp, &offset) &&
	    try_stub_frame(attempt))
		return true;
	return try_way(attempt, machine->at_entry) || (size && try_way(attempt, by_size(machine, size)));
}

static struct rule rule_of(uint8_t column, struct vm_operand operand)
{
	return (struct rule){.kind = operand.load ? RULE_AT_REGISTER : RULE_REGISTER,
			     .column = column,
			     .base = operand.base,
			     .offset = operand.offset};
}

const struct row *rows_for(struct vm *vm, const struct code_blob *blob, const struct registers *registers,
			   struct vm_row *room)
{
	static bool (*const leave[])(struct attempt *) = {[BLOB_STUB] = leave_stub,
							  [BLOB_ADAPTER] = try_on_the_way,
							  [BLOB_INTERPRETER] = leave_interpreter,
							  [BLOB_METHOD] = leave_method};
	const struct machine *machine = vm->process->machine;
	struct attempt attempt = {.vm = vm, .blob = blob, .registers = registers};
	uint8_t count = 0;

	if (!leave[blob->kind](&attempt))
		return NULL;
	room->rules[count++] = rule_of(machine->return_column, attempt.way.pc);
	room->rules[count++] = rule_of(vm->machine->fp, attempt.way.fp);
	/* Java code preserves no other register. */
	for (unsigned column = 0; column < REGISTER_COUNT; column++)
		if (register_set_has(&machine->preserved, column) && register_set_has(&registers->known, column) &&
		    column != machine->return_column && column != machine->sp && column != vm->machine->fp)
			room->rules[count++] = (struct rule){.kind = RULE_UNDEFINED, .column = (uint8_t)column};
	room->row = (struct row){.cfa = rule_of(0, attempt.way.sp),
				 .return_column = machine->return_column,
				 .count = count,
				 .rules = room->rules};
	return &room->row;
}
