#include "value/dwarf/interpreter.h"

#include "base/limits.h"
#include "cfi/expression.h"
#include "value/dwarf/die_type.h"
#include "value/dwarf/dw.h"
#include "value/dwarf/lists.h"
#include "value/dwarf/stale.h"
#include "value/tls.h"

/* Frame bases and entry values are expressions within expressions. */
enum {
	MAX_NESTING = 64
};

/* One expression being run. The first failure sticks. */
struct run {
	const struct location_frame *frame;
	struct process *process;
	Dwarf_Attribute *attribute;
	Dwarf_Op *operations;
	size_t count, next;
	unsigned nesting;
	bool is_list; /* the expression is the entry of a location list for this address */

	struct expression machine;

	/* Set by an operation that says what the piece is. Without one, it is at the address on the stack. */
	bool has_piece;
	struct piece piece;
	bool in_float_register;
};

static bool need(struct run *run, bool condition)
{
	return expression_need(&run->machine, condition) && condition;
}

static struct number_type generic(const struct run *run)
{
	return number_generic(run->process->encoding);
}

static bool start(struct run *run, const struct location_frame *frame, Dwarf_Attribute *attribute, unsigned nesting)
{
	*run = (struct run){
		.frame = frame, .process = frame->variables->process, .attribute = attribute, .nesting = nesting};
	run->machine.process = run->process;
	run->machine.registers = frame->activation.registers;
	run->machine.bias = frame->scopes->bias;
	if (!attribute || nesting > MAX_NESTING)
		return false;
	run->is_list = !dw_is_block(attribute);
	return lists_expression_at(run->process->encoding, dw_as_expression(attribute), frame->scopes->address,
				   &run->operations, &run->count);
}

static void run_piece(struct run *run);

static bool compute(const struct location_frame *frame, Dwarf_Attribute *attribute, unsigned nesting,
		    struct number *result)
{
	struct run run;

	if (!start(&run, frame, attribute, nesting))
		return false;
	run_piece(&run);
	*result = run.has_piece ? number_from(run.piece.number, generic(&run)) : expression_pop_number(&run.machine);
	return need(&run, run.next == run.count && (!run.has_piece || run.piece.kind == PIECE_NUMBER));
}

/* How many bytes of a register the walk holds. */
static unsigned register_size(const struct machine *machine, uint64_t number)
{
	for (const struct register_note *note = machine->notes; note->type; note++)
		for (const struct register_run *run = note->runs; run->count; run++)
			if (number - run->number < run->count)
				return run->size;
	return machine->register_size;
}

/* The bits of the float in a floating-point register. */
static uint64_t single_in(const struct machine *machine, uint64_t contents)
{
	if (machine->single == SINGLE_WIDENED)
		return real_to_bits(real_from_bits(contents, sizeof(double)), sizeof(float));
	return machine->single == SINGLE_HIGH ? contents >> 32 : contents;
}

/* The register that an operation names as a location, or as the source of a typed value. */
static bool register_of(const Dwarf_Op *operation, uint64_t *number)
{
	bool is_short = operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31;

	*number = is_short ? (uint64_t)operation->atom - DW_OP_reg0 : operation->number;
	return is_short || operation->atom == DW_OP_regx || operation->atom == DW_OP_regval_type ||
	       operation->atom == DW_OP_GNU_regval_type;
}

static bool number_type_of(Dwarf_Die *base_type, struct number_type *type)
{
	int size = dwarf_bytesize(base_type);
	unsigned encoding = die_type_encoding(base_type);

	*type = (struct number_type){(uint8_t)size, EXPRESSION_UNSIGNED, encoding == DW_ATE_float};
	switch (encoding) {
	case DW_ATE_float:
		return size == sizeof(float) || size == sizeof(double);
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		type->sign = EXPRESSION_SIGNED;
		break;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_boolean:
	case DW_ATE_UTF:
		break;
	default:
		return false;
	}
	return size > 0 && size <= (int)sizeof(uint64_t);
}

static struct number_type type_named_by(struct run *run, const Dwarf_Op *operation)
{
	struct number_type type;
	Dwarf_Die die;

	if (need(run, dwarf_getlocation_die(run->attribute, operation, &die) == 0 && number_type_of(&die, &type)))
		return type;
	return generic(run);
}

static void push_from_frame_base(struct run *run, int64_t offset)
{
	const struct location_frame *frame = run->frame;
	struct number base = {0};
	Dwarf_Attribute attribute;

	if (!need(run, frame->scopes->levels.count))
		return;
	need(run, compute(frame, dwarf_attr(&frame->scopes->function, DW_AT_frame_base, &attribute), run->nesting + 1,
			  &base));
	/* A location that is given for the whole function holds only once the prologue has filled the frame.
	 * What the caller passed on the stack is there from the start. */
	need(run, run->is_list || !frame->scopes->in_prologue || (base.bits == frame->activation.cfa && offset >= 0));
	expression_push(&run->machine, base.bits + (uint64_t)offset);
}

/* Which parameter of the caller's call an entry value stands for. */
struct parameter_key {
	uint64_t number; /* the register that passes it */
	void *die;       /* or else the address of its DIE */
};

static bool is_parameter(Dwarf_Die *parameter, struct parameter_key key)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	Dwarf_Die declared;
	uint64_t number;
	size_t count;

	if (key.die)
		return dwarf_formref_die(dw_either(parameter, DW_AT_call_parameter, DW_AT_abstract_origin, &attribute),
					 &declared) &&
		       dw_origin(declared).addr == key.die;
	return dwarf_getlocation(dwarf_attr(parameter, DW_AT_location, &attribute), &operations, &count) == 0 &&
	       count == 1 && register_of(operations, &number) && number == key.number;
}

/* What the caller passed, if it can still work that out. */
static bool ask_caller(struct run *run, struct parameter_key key, struct number *passed)
{
	const struct activations *stack = run->frame->stack;
	struct location_frame caller = *run->frame;
	struct number target = {0};
	Dwarf_Attribute attribute;
	Dwarf_Die parameter;

	if (!caller.scopes->levels.count || !location_frame_at(&caller, caller.index + 1) || !caller.scopes->has_call)
		return false;
	if (!compute(&caller,
		     dw_either(&caller.scopes->call, DW_AT_call_target, DW_AT_GNU_call_site_target, &attribute),
		     run->nesting + 1, &target))
		target.bits = 0;
	if (!stack->is_called_by_next(stack->context, run->frame->index, target.bits))
		return false;
	dw_each_child (parameter, &caller.scopes->call) {
		if (++*caller.steps > LIMIT_EXPRESSION_STEPS)
			break;
		if (is_parameter(&parameter, key))
			return compute(&caller,
				       dw_either(&parameter, DW_AT_call_value, DW_AT_GNU_call_site_value, &attribute),
				       run->nesting + 1, passed);
	}
	return false;
}

static void push_entry_value(struct run *run, const Dwarf_Op *operation)
{
	struct parameter_key key = {0};
	struct number passed;
	Dwarf_Attribute block;
	Dwarf_Op *inner;
	size_t count;

	if (!need(run, dwarf_getlocation_attr(run->attribute, operation, &block) == 0 &&
			       dwarf_getlocation(&block, &inner, &count) == 0 && count == 1 &&
			       register_of(inner, &key.number) && ask_caller(run, key, &passed)))
		return;
	bool is_typed = inner->atom == DW_OP_regval_type || inner->atom == DW_OP_GNU_regval_type;
	struct number_type type = is_typed ? type_named_by(run, inner) : generic(run);
	need(run, !type.is_real || type.size <= passed.type.size);
	expression_push_number(&run->machine, number_from(passed.bits, type));
}

/* gcc's way to name a parameter that it has removed from a clone. */
static void push_removed_parameter(struct run *run, const Dwarf_Op *operation)
{
	struct number passed;
	Dwarf_Die parameter;

	if (need(run, dwarf_getlocation_die(run->attribute, operation, &parameter) == 0 &&
			      ask_caller(run, (struct parameter_key){.die = dw_origin(parameter).addr}, &passed)))
		expression_push_number(&run->machine, passed);
}

static void push_indexed_address(struct run *run, const Dwarf_Op *operation)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address;

	if (need(run, dwarf_getlocation_attr(run->attribute, operation, &attribute) == 0 &&
			      dwarf_formaddr(&attribute, &address) == 0))
		expression_push(&run->machine, address + run->frame->scopes->bias);
}

static void push_indexed_constant(struct run *run, const Dwarf_Op *operation)
{
	Dwarf_Attribute attribute;
	Dwarf_Word constant;

	if (need(run, dwarf_getlocation_attr(run->attribute, operation, &attribute) == 0 &&
			      dwarf_formudata(&attribute, &constant) == 0))
		expression_push(&run->machine, constant);
}

static void push_thread_local(struct run *run)
{
	const struct location_frame *frame = run->frame;
	uint64_t offset = expression_pop(&run->machine), block;

	if (need(run, !tls_block(run->process, frame->stack->thread, frame->scopes->module, &block)))
		expression_push(&run->machine, block + offset);
}

static void run_operations(struct run *run);

/* Runs the location of another entry on the same stack. An entry without one has no effect. */
static void call(struct run *run, const Dwarf_Op *operation)
{
	Dwarf_Attribute attribute;
	Dwarf_Die callee;
	struct run inner;

	if (!need(run, dwarf_getlocation_die(run->attribute, operation, &callee) == 0) ||
	    !dwarf_attr(&callee, DW_AT_location, &attribute) ||
	    !need(run, start(&inner, run->frame, &attribute, run->nesting + 1)))
		return;
	inner.machine = run->machine;
	run_operations(&inner);
	run->machine = inner.machine;
	run->has_piece = inner.has_piece;
	run->piece = inner.piece;
	run->in_float_register = inner.in_float_register;
	need(run, inner.next == inner.count);
}

/* Each of the four functions below returns false for an operation that is not of its group. */
static bool run_load(struct run *run, const Dwarf_Op *operation)
{
	switch (operation->atom) {
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		push_indexed_address(run, operation);
		return true;
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		push_indexed_constant(run, operation);
		return true;
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		push_thread_local(run);
		return true;
	case DW_OP_call2:
	case DW_OP_call4:
	case DW_OP_call_ref:
		call(run, operation);
		return true;
	case DW_OP_push_object_address:
		need(run, run->frame->object != 0);
		expression_push(&run->machine, run->frame->object);
		return true;
	case DW_OP_fbreg:
		push_from_frame_base(run, (int64_t)operation->number);
		return true;
	case DW_OP_call_frame_cfa:
		need(run, run->frame->activation.cfa != 0);
		expression_push(&run->machine, run->frame->activation.cfa);
		return true;
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		push_entry_value(run, operation);
		return true;
	case DW_OP_GNU_parameter_ref:
		push_removed_parameter(run, operation);
		return true;
	default:
		return false;
	}
}

static void push_typed_constant(struct run *run, const Dwarf_Op *operation)
{
	struct number_type type = type_named_by(run, operation);
	Dwarf_Attribute attribute;
	Dwarf_Block block;

	if (need(run, dwarf_getlocation_attr(run->attribute, operation, &attribute) == 0 &&
			      dwarf_formblock(&attribute, &block) == 0 && block.length == type.size))
		expression_push_number(
			&run->machine,
			number_from(decode_uint(block.data, type.size, run->process->encoding.big_endian), type));
}

static void push_typed_register(struct run *run, const Dwarf_Op *operation)
{
	const struct machine *machine = run->process->machine;
	struct number_type type = type_named_by(run, operation);
	uint64_t contents = expression_register(&run->machine, operation->number);

	need(run, type.size <= register_size(machine, operation->number));
	if (register_set_has(&machine->float_registers, operation->number) && type.size == sizeof(float) &&
	    (type.is_real || machine->single != SINGLE_WIDENED))
		contents = single_in(machine, contents);
	expression_push_number(&run->machine, number_from(contents, type));
}

static bool run_typed(struct run *run, const Dwarf_Op *operation)
{
	struct number_type type;
	struct number top;

	switch (operation->atom) {
	case DW_OP_const_type:
	case DW_OP_GNU_const_type:
		push_typed_constant(run, operation);
		return true;
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		push_typed_register(run, operation);
		return true;
	case DW_OP_deref_type:
	case DW_OP_GNU_deref_type:
		type = type_named_by(run, operation);
		need(run, operation->number <= type.size);
		expression_load(&run->machine, operation->number, type);
		return true;
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		top = expression_pop_number(&run->machine);
		need(run, number_convert(&top, operation->number ? type_named_by(run, operation) : generic(run)));
		expression_push_number(&run->machine, top);
		return true;
	case DW_OP_reinterpret:
	case DW_OP_GNU_reinterpret:
		type = operation->number ? type_named_by(run, operation) : generic(run);
		expression_push_number(&run->machine, number_from(expression_pop(&run->machine), type));
		return true;
	default:
		return false;
	}
}

static void branch(struct run *run, const Dwarf_Op *operation)
{
	enum {
		BRANCH_SIZE = 3
	};
	uint64_t target = operation->offset + BRANCH_SIZE + operation->number;

	while (run->next > 0 && run->operations[run->next - 1].offset >= target)
		run->next--;
	while (run->next < run->count && run->operations[run->next].offset < target)
		run->next++;
	need(run, run->next == run->count || run->operations[run->next].offset == target);
}

static bool run_common(struct run *run, const Dwarf_Op *operation)
{
	enum operation_result result = expression_step(
		&run->machine, (struct operation){operation->atom, operation->number, operation->number2});

	/* A linker leaves 0 for what it has discarded. */
	need(run, operation->atom != DW_OP_addr || operation->number != 0);
	if (result == OPERATION_BRANCHES)
		branch(run, operation);
	return result != OPERATION_FOREIGN;
}

static bool run_location(struct run *run, const Dwarf_Op *operation)
{
	const struct machine *machine = run->process->machine;
	Dwarf_Block block = {0};
	uint64_t number;

	if (register_of(operation, &number)) {
		run->in_float_register = register_set_has(&machine->float_registers, number);
		run->piece = (struct piece){PIECE_NUMBER, register_size(machine, number) * 8,
					    .number = expression_register(&run->machine, number)};
	} else if (operation->atom == DW_OP_stack_value) {
		struct number top = expression_pop_number(&run->machine);
		run->piece = (struct piece){PIECE_NUMBER, top.type.size * 8u, .number = top.bits};
	} else if (operation->atom == DW_OP_implicit_value) {
		need(run, dwarf_getlocation_implicit_value(run->attribute, operation, &block) == 0);
		run->piece = (struct piece){PIECE_BYTES, .bytes = {block.data, (size_t)block.length}};
	} else if (operation->atom == DW_OP_implicit_pointer || operation->atom == DW_OP_GNU_implicit_pointer) {
		run->piece = (struct piece){.kind = PIECE_SYNTHETIC};
	} else {
		return false;
	}
	run->has_piece = true;
	return true;
}

/* Compilers write locations for a function's body, and let them cover its first and last instructions too. */
static bool is_premature_or_stale(const struct run *run, const Dwarf_Op *operation)
{
	struct scopes *scopes = run->frame->scopes;
	bool is_short_base = operation->atom >= DW_OP_breg0 && operation->atom <= DW_OP_breg31;
	uint64_t number;

	if (!is_short_base && operation->atom != DW_OP_bregx)
		return register_of(operation, &number) && register_set_has(&scopes->stale, number);
	number = is_short_base ? (uint64_t)operation->atom - DW_OP_breg0 : operation->number;
	bool is_moved = scopes->in_prologue || (scopes->is_leaving && number == run->process->machine->sp);
	if (register_set_has(&scopes->stale, number))
		return true;
	int64_t offset = (int64_t)(is_short_base ? operation->number : operation->number2);
	return !run->is_list && !run->nesting &&
	       (is_moved || stale_is_unfilled(run->process, &run->frame->activation, scopes, number, offset));
}

/* Runs up to the next DW_OP_piece or DW_OP_bit_piece, or to the end. After a failure it only skips. */
static void run_operations(struct run *run)
{
	while (run->next < run->count) {
		const Dwarf_Op *operation = &run->operations[run->next];
		if (operation->atom == DW_OP_piece || operation->atom == DW_OP_bit_piece)
			return;
		run->next++;
		if (++*run->frame->steps > LIMIT_EXPRESSION_STEPS) {
			need(run, false);
			run->next = run->count;
		} else if (need(run, !run->has_piece && !is_premature_or_stale(run, operation))) {
			need(run, run_common(run, operation) || run_load(run, operation) || run_typed(run, operation) ||
					  run_location(run, operation));
		}
	}
}

static void run_piece(struct run *run)
{
	run->has_piece = run->in_float_register = false;
	run->machine.failure = NULL;
	run->machine.depth = 0;
	run_operations(run);
}

/* The piece that was just run, with `size` bits. */
static struct piece finish_piece(struct run *run, uint64_t size, uint64_t skip)
{
	const struct machine *machine = run->process->machine;
	struct piece piece =
		run->has_piece ? run->piece : (struct piece){PIECE_MEMORY, .number = expression_pop(&run->machine)};

	if (run->machine.failure) {
		piece.kind = PIECE_LOST;
	} else if (run->in_float_register && size == sizeof(float) * 8 && !skip) {
		piece.number = single_in(machine, piece.number);
		piece.kind = machine->single == SINGLE_WIDENED ? PIECE_SINGLE : PIECE_NUMBER;
	}
	piece.size = size;
	piece.skip = skip;
	return piece;
}

void interpreter_pieces(const struct location_frame *frame, Dwarf_Attribute *attribute, uint64_t size,
			struct storage *storage)
{
	struct run run;

	if (!start(&run, frame, attribute, 0))
		return;
	while (run.next < run.count && storage->count < STORAGE_MAX_PIECES) {
		run_piece(&run);
		if (run.next < run.count) {
			const Dwarf_Op *end = &run.operations[run.next++];
			bool in_bits = end->atom == DW_OP_bit_piece;
			storage->pieces[storage->count++] =
				finish_piece(&run, in_bits ? end->number : end->number * 8, in_bits ? end->number2 : 0);
		} else if (!storage->count) {
			storage->pieces[storage->count++] =
				finish_piece(&run, run.has_piece ? size * 8 : UINT64_MAX, 0);
		}
	}
}

bool interpreter_number(const struct location_frame *frame, Dwarf_Attribute *attribute, uint64_t *number)
{
	struct number result = {0};
	bool is_known = compute(frame, attribute, 0, &result);

	*number = result.bits;
	return is_known;
}
