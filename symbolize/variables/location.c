#include "symbolize/variables/location.h"

#include "base/limits.h"
#include "symbolize/variables/dw.h"
#include "symbolize/variables/operand.h"
#include "symbolize/variables/real.h"
#include "symbolize/variables/type.h"

/* Frame bases and entry values are expressions within expressions. */
enum {
	MAX_NESTING = 64
};

/* One expression being run. The first failure sticks. */
struct run {
	const struct location_frame *frame;
	struct core *core;
	Dwarf_Attribute *attribute;
	Dwarf_Op *operations;
	size_t count, next;
	unsigned nesting;
	bool is_list; /* the expression is the entry of a location list for this address */

	bool failed;
	unsigned depth;
	struct operand stack[EXPRESSION_STACK_SIZE];

	/* Set by an operation that says what the piece is. Without one, it is at the address on the stack. */
	bool has_piece;
	struct piece piece;
	bool in_float_register;
};

bool location_frame_at(struct location_frame *frame, size_t index)
{
	frame->index = index;
	if (!frame->stack->get(frame->stack->context, index, &frame->activation))
		return false;
	frame->scopes = scopes_of(frame->variables, &frame->activation);
	return frame->scopes->levels.count > 0;
}

static bool need(struct run *run, bool condition)
{
	run->failed |= !condition;
	return !run->failed;
}

static struct operand_type generic(const struct run *run)
{
	return operand_generic(run->core->encoding);
}

static void push(struct run *run, struct operand operand)
{
	if (need(run, run->depth < EXPRESSION_STACK_SIZE))
		run->stack[run->depth++] = operand;
}

static void push_word(struct run *run, uint64_t number)
{
	push(run, operand_from(number, generic(run)));
}

static struct operand peek(struct run *run, uint64_t below_top)
{
	return need(run, below_top < run->depth) ? run->stack[run->depth - 1 - below_top]
						 : operand_from(0, generic(run));
}

static struct operand pop(struct run *run)
{
	struct operand top = peek(run, 0);

	run->depth -= !run->failed;
	return top;
}

static bool is_block(Dwarf_Attribute *attribute)
{
	Dwarf_Block block;

	return dwarf_formblock(attribute, &block) == 0;
}

static bool start(struct run *run, const struct location_frame *frame, Dwarf_Attribute *attribute, unsigned nesting)
{
	*run = (struct run){.frame = frame, .core = frame->variables->core, .attribute = attribute, .nesting = nesting};
	if (!attribute || nesting > MAX_NESTING)
		return false;
	run->is_list = !is_block(attribute);
	return dwarf_getlocation_addr(attribute, frame->scopes->address, &run->operations, &run->count, 1) > 0;
}

static void run_piece(struct run *run);

/* The number that an expression gives, or that the register holds which it names. */
static bool compute(const struct location_frame *frame, Dwarf_Attribute *attribute, unsigned nesting,
		    struct operand *result)
{
	struct run run;

	if (!start(&run, frame, attribute, nesting))
		return false;
	run_piece(&run);
	*result = run.has_piece ? operand_from(run.piece.number, generic(&run)) : pop(&run);
	return need(&run, run.next == run.count && (!run.has_piece || run.piece.kind == PIECE_NUMBER));
}

static uint64_t read_register(struct run *run, uint64_t number)
{
	const struct registers *registers = run->frame->activation.registers;
	uint64_t contents = 0;

	need(run, registers && registers_get(registers, number, &contents));
	return contents;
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

static struct operand_type type_named_by(struct run *run, const Dwarf_Op *operation)
{
	struct operand_type type;
	Dwarf_Die die;

	if (need(run, dwarf_getlocation_die(run->attribute, operation, &die) == 0 && operand_type_of(&die, &type)))
		return type;
	return generic(run);
}

static void push_from_frame_base(struct run *run, int64_t offset)
{
	const struct location_frame *frame = run->frame;
	struct operand base = {0};
	Dwarf_Attribute attribute;

	need(run, compute(frame, dwarf_attr(&frame->scopes->function, DW_AT_frame_base, &attribute), run->nesting + 1,
			  &base));
	/* A location that is given for the whole function holds only once the prologue has filled the frame.
	 * What the caller passed on the stack is there from the start. */
	need(run, run->is_list || !frame->scopes->in_prologue || (base.bits == frame->activation.cfa && offset >= 0));
	push_word(run, base.bits + (uint64_t)offset);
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
static bool ask_caller(struct run *run, struct parameter_key key, struct operand *passed)
{
	const struct activations *stack = run->frame->stack;
	struct location_frame caller = *run->frame;
	struct operand target = {0};
	Dwarf_Attribute attribute;
	Dwarf_Die parameter;

	if (!location_frame_at(&caller, caller.index + 1) || !caller.scopes->has_call)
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
	struct operand passed;
	Dwarf_Attribute block;
	Dwarf_Op *inner;
	size_t count;

	if (!need(run, dwarf_getlocation_attr(run->attribute, operation, &block) == 0 &&
			       dwarf_getlocation(&block, &inner, &count) == 0 && count == 1 &&
			       register_of(inner, &key.number) && ask_caller(run, key, &passed)))
		return;
	bool is_typed = inner->atom == DW_OP_regval_type || inner->atom == DW_OP_GNU_regval_type;
	struct operand_type type = is_typed ? type_named_by(run, inner) : generic(run);
	need(run, !type.is_real || type.size <= passed.type.size);
	push(run, operand_from(passed.bits, type));
}

/* gcc's way to name a parameter that it has removed from a clone. */
static void push_removed_parameter(struct run *run, const Dwarf_Op *operation)
{
	struct operand passed;
	Dwarf_Die parameter;

	if (need(run, dwarf_getlocation_die(run->attribute, operation, &parameter) == 0 &&
			      ask_caller(run, (struct parameter_key){.die = dw_origin(parameter).addr}, &passed)))
		push(run, passed);
}

static void push_memory(struct run *run, uint64_t size, struct operand_type type)
{
	uint64_t address = pop(run).bits, number;

	if (need(run, size > 0 && size <= type.size && memory_uint(run->core, address, (size_t)size, &number)))
		push(run, operand_from(number, type));
}

static void push_indexed_address(struct run *run, const Dwarf_Op *operation)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address;

	if (need(run, dwarf_getlocation_attr(run->attribute, operation, &attribute) == 0 &&
			      dwarf_formaddr(&attribute, &address) == 0))
		push_word(run, address + run->frame->scopes->bias);
}

/* Each of the four functions below returns false for an operation that is not of its group. */
static bool run_load(struct run *run, const Dwarf_Op *operation)
{
	switch (operation->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push_word(run, (uint64_t)operation->atom - DW_OP_lit0);
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		push_word(run, operation->number);
		return true;
	case DW_OP_addr:
		/* A linker leaves 0 for what it has discarded. */
		need(run, operation->number != 0);
		push_word(run, operation->number + run->frame->scopes->bias);
		return true;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		push_indexed_address(run, operation);
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_word(run, read_register(run, (uint64_t)operation->atom - DW_OP_breg0) + operation->number);
		return true;
	case DW_OP_bregx:
		push_word(run, read_register(run, operation->number) + operation->number2);
		return true;
	case DW_OP_fbreg:
		push_from_frame_base(run, (int64_t)operation->number);
		return true;
	case DW_OP_call_frame_cfa:
		need(run, run->frame->activation.cfa != 0);
		push_word(run, run->frame->activation.cfa);
		return true;
	case DW_OP_deref:
	case DW_OP_deref_size:
		push_memory(run, operation->atom == DW_OP_deref ? generic(run).size : operation->number, generic(run));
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
	struct operand_type type = type_named_by(run, operation);
	Dwarf_Attribute attribute;
	Dwarf_Block block;

	if (need(run, dwarf_getlocation_attr(run->attribute, operation, &attribute) == 0 &&
			      dwarf_formblock(&attribute, &block) == 0 && block.length == type.size))
		push(run, operand_from(decode_uint(block.data, type.size, run->core->encoding.big_endian), type));
}

static void push_typed_register(struct run *run, const Dwarf_Op *operation)
{
	const struct machine *machine = run->core->machine;
	struct operand_type type = type_named_by(run, operation);
	uint64_t contents = read_register(run, operation->number);

	need(run, type.size <= register_size(machine, operation->number));
	if (register_set_has(&machine->float_registers, operation->number) && type.size == sizeof(float) &&
	    (type.is_real || machine->single != SINGLE_WIDENED))
		contents = single_in(machine, contents);
	push(run, operand_from(contents, type));
}

static bool run_typed(struct run *run, const Dwarf_Op *operation)
{
	struct operand_type type;
	struct operand top;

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
		push_memory(run, operation->number, type_named_by(run, operation));
		return true;
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		top = pop(run);
		need(run, operand_convert(&top, operation->number ? type_named_by(run, operation) : generic(run)));
		push(run, top);
		return true;
	case DW_OP_reinterpret:
	case DW_OP_GNU_reinterpret:
		type = operation->number ? type_named_by(run, operation) : generic(run);
		push(run, operand_from(pop(run).bits, type));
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

/* Moves the top entry below the next `count`. */
static void sink(struct run *run, unsigned count)
{
	struct operand top = peek(run, 0);

	if (!need(run, count < run->depth))
		return;
	for (unsigned i = run->depth - 1; i >= run->depth - count; i--)
		run->stack[i] = run->stack[i - 1];
	run->stack[run->depth - 1 - count] = top;
}

static bool run_stack(struct run *run, const Dwarf_Op *operation)
{
	uint8_t atom = operation->atom;
	struct operand top, left;

	switch (atom) {
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		push(run, peek(run, atom == DW_OP_pick ? operation->number : atom == DW_OP_over));
		return true;
	case DW_OP_drop:
		pop(run);
		return true;
	case DW_OP_swap:
	case DW_OP_rot:
		sink(run, atom == DW_OP_swap ? 1 : 2);
		return true;
	case DW_OP_skip:
	case DW_OP_bra:
		if (atom == DW_OP_skip || pop(run).bits)
			branch(run, operation);
		return true;
	case DW_OP_abs:
	case DW_OP_neg:
	case DW_OP_not:
		top = pop(run);
		need(run, operand_unary(atom, &top));
		push(run, top);
		return true;
	case DW_OP_plus_uconst:
		top = pop(run);
		need(run, !top.type.is_real);
		push(run, operand_from(top.bits + operation->number, top.type));
		return true;
	default:
		if (!expression_is_binary(atom))
			return atom == DW_OP_nop;
		top = pop(run);
		left = pop(run);
		need(run, operand_binary(atom, &left, top, generic(run)));
		push(run, left);
		return true;
	}
}

static bool run_location(struct run *run, const Dwarf_Op *operation)
{
	const struct machine *machine = run->core->machine;
	Dwarf_Block block = {0};
	uint64_t number;

	if (register_of(operation, &number)) {
		run->in_float_register = register_set_has(&machine->float_registers, number);
		run->piece = (struct piece){PIECE_NUMBER, register_size(machine, number) * 8,
					    .number = read_register(run, number)};
	} else if (operation->atom == DW_OP_stack_value) {
		struct operand top = pop(run);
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

/* Runs up to the next DW_OP_piece or DW_OP_bit_piece, or to the end. After a failure it only skips. */
static void run_piece(struct run *run)
{
	run->failed = run->has_piece = run->in_float_register = false;
	run->depth = 0;
	while (run->next < run->count) {
		const Dwarf_Op *operation = &run->operations[run->next];
		if (operation->atom == DW_OP_piece || operation->atom == DW_OP_bit_piece)
			return;
		run->next++;
		if (++*run->frame->steps > LIMIT_EXPRESSION_STEPS) {
			run->failed = true;
			run->next = run->count;
		} else if (need(run, !run->has_piece)) {
			need(run, run_load(run, operation) || run_typed(run, operation) || run_stack(run, operation) ||
					  run_location(run, operation));
		}
	}
}

/* The piece that was just run, with `size` bits. */
static struct piece finish_piece(struct run *run, uint64_t size, uint64_t skip)
{
	const struct machine *machine = run->core->machine;
	struct piece piece = run->has_piece ? run->piece : (struct piece){PIECE_MEMORY, .number = pop(run).bits};

	if (run->failed) {
		piece.kind = PIECE_LOST;
	} else if (run->in_float_register && size == sizeof(float) * 8 && !skip) {
		piece.number = single_in(machine, piece.number);
		piece.kind = machine->single == SINGLE_WIDENED ? PIECE_SINGLE : PIECE_NUMBER;
	}
	piece.size = size;
	piece.skip = skip;
	return piece;
}

static void locate(const struct location_frame *frame, Dwarf_Attribute *attribute, uint64_t size, struct value *value)
{
	struct run run;

	if (!start(&run, frame, attribute, 0))
		return;
	while (run.next < run.count && value->count < VALUE_MAX_PIECES) {
		run_piece(&run);
		if (run.next < run.count) {
			const Dwarf_Op *end = &run.operations[run.next++];
			bool in_bits = end->atom == DW_OP_bit_piece;
			value->pieces[value->count++] =
				finish_piece(&run, in_bits ? end->number : end->number * 8, in_bits ? end->number2 : 0);
		} else if (!value->count) {
			value->pieces[value->count++] = finish_piece(&run, run.has_piece ? size * 8 : UINT64_MAX, 0);
		}
	}
}

static struct piece piece_of_constant(Dwarf_Attribute *attribute, uint64_t size)
{
	struct piece piece = {PIECE_NUMBER, 64, .size = size * 8};
	const char *text = dwarf_formstring(attribute);
	Dwarf_Block block;

	if (text)
		return (struct piece){PIECE_BYTES, .size = piece.size,
				      .bytes = {(const uint8_t *)text, strlen(text) + 1}};
	if (dwarf_formblock(attribute, &block) == 0)
		return (struct piece){PIECE_BYTES, .size = piece.size, .bytes = {block.data, (size_t)block.length}};
	/* Compilers write a negative number with DW_FORM_sdata, so any other form is extended with zeros. */
	if (dwarf_formudata(attribute, &piece.number) != 0)
		piece.kind = PIECE_LOST;
	return piece;
}

void location_of_variable(const struct location_frame *frame, Dwarf_Die *variable, uint64_t size, struct value *value)
{
	Dwarf_Attribute attribute;

	value->count = 0;
	if (!dwarf_hasattr(variable, DW_AT_location) && dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
		value->pieces[value->count++] = piece_of_constant(&attribute, size);
	else
		locate(frame, dwarf_attr_integrate(variable, DW_AT_location, &attribute), size, value);
}

bool location_bound(const struct location_frame *frame, Dwarf_Attribute *attribute, uint64_t *bound)
{
	struct operand result = {0};
	Dwarf_Die variable, type;
	struct value value;

	if (!attribute)
		return false;
	if (is_block(attribute)) {
		bool known = compute(frame, attribute, 0, &result);
		*bound = result.bits;
		return known;
	}
	if (!dwarf_formref_die(attribute, &variable))
		return dwarf_formudata(attribute, bound) == 0;
	uint64_t size = type_of(&variable, &type) ? type_size(&type) : 0;
	if (!size || size > sizeof *bound)
		return false;
	location_of_variable(frame, &variable, size, &value);
	return value_read(frame->variables->core, &value, 0, (unsigned)size * 8, false, bound) == VALUE_KNOWN;
}
