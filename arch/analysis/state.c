#include "arch/analysis/state.h"

enum {
	MAX_LOADS = 512,
	MAX_LOOKAHEAD = 100,
};

static const struct symbolic unknown = {SYMBOL_UNKNOWN, 0};

static struct symbolic value_at(unsigned symbol, int64_t offset)
{
	return symbol == SYMBOL_UNKNOWN || offset != (int32_t)offset ? unknown
								     : (struct symbolic){symbol, (int32_t)offset};
}

static struct symbolic plus(struct symbolic value, int64_t offset)
{
	return value_at(value.symbol, value.offset + offset);
}

static struct symbolic sum(struct symbolic left, struct symbolic right)
{
	if (right.symbol == SYMBOL_ZERO)
		return plus(left, right.offset);
	return left.symbol == SYMBOL_ZERO ? plus(right, left.offset) : unknown;
}

static void set_register(struct state *state, unsigned number, struct symbolic value)
{
	if (number < DECODER_REGISTERS)
		state->registers[number] = value;
}

static void clobber(struct state *state, uint64_t registers)
{
	for (; registers; registers &= registers - 1)
		set_register(state, (unsigned)__builtin_ctzll(registers), unknown);
}

static bool is_in_stack(const struct interpreter *interpreter, struct symbolic value)
{
	return value.symbol == interpreter->analyzer->machine->sp || value.symbol == SYMBOL_ALIGNED;
}

static void remove_slot(struct state *state, unsigned index)
{
	memmove(&state->slots[index], &state->slots[index + 1], (--state->slot_count - index) * sizeof *state->slots);
}

void state_begin(const struct interpreter *interpreter, struct state *state)
{
	const struct analyzer *analyzer = interpreter->analyzer;
	unsigned sp = analyzer->machine->sp;
	uint64_t kept = analyzer->preserved | register_bit(sp) | register_bit(analyzer->link);

	*state = (struct state){.limit = DECODER_OTHER};
	for (unsigned number = 0; number < COUNT_OF(state->registers); number++)
		state->registers[number] = value_of(number);
	if (interpreter->mid_function)
		return;
	clobber(state, (register_bit(DECODER_REGISTERS) - 1) & ~kept);
	if (!analyzer->machine->has_link_register) {
		state->registers[analyzer->link] = unknown;
		state->slots[state->slot_count++] = (struct slot){value_of(sp), value_of(analyzer->link)};
	}
}

static struct symbolic loaded_symbol(struct interpreter *interpreter, struct symbolic address)
{
	size_t index = 0;

	while (index < interpreter->loads.count && !value_equal(interpreter->loads.at[index], address))
		index++;
	if (index == MAX_LOADS)
		return unknown;
	if (index == interpreter->loads.count)
		vec_push(&interpreter->analyzer->scratch, &interpreter->loads, address);
	return value_of(SYMBOL_LOADED + (unsigned)index);
}

struct symbolic state_load(struct interpreter *interpreter, const struct state *state, struct symbolic address)
{
	for (unsigned i = 0; i < state->slot_count; i++)
		if (value_equal(state->slots[i].address, address))
			return state->slots[i].value;
	if (interpreter->mid_function && (address.symbol < DECODER_REGISTERS || address.symbol >= SYMBOL_LOADED))
		return loaded_symbol(interpreter, address);
	return unknown;
}

/* Most stores are of locals, which a callee or a pointer may change unseen. Only saves are sure to last. */
static bool is_save(const struct interpreter *interpreter, const struct state *state, unsigned number,
		    struct symbolic address)
{
	const struct analyzer *analyzer = interpreter->analyzer;
	struct symbolic value = state->registers[number];

	if (value.symbol == SYMBOL_UNKNOWN || value.symbol == SYMBOL_ZERO || !is_in_stack(interpreter, address))
		return false;
	if (value.symbol == analyzer->machine->sp)
		return !value.offset || address.symbol == SYMBOL_ALIGNED;
	if (value.symbol >= SYMBOL_LOADED)
		return analyzer->preserved >> number & 1 || value_equal(value, state->registers[analyzer->link]);
	return !value.offset && value.symbol != SYMBOL_ALIGNED;
}

static void store(const struct interpreter *interpreter, struct state *state, unsigned number, struct symbolic address)
{
	for (unsigned i = state->slot_count; i-- > 0;)
		if (value_equal(state->slots[i].address, address))
			remove_slot(state, i);
	if (!is_save(interpreter, state, number, address))
		return;
	if (state->slot_count == MAX_SLOTS)
		state->overflowed = true;
	else
		state->slots[state->slot_count++] = (struct slot){address, state->registers[number]};
}

static void transfer(struct interpreter *interpreter, struct state *state, const struct effect *effect)
{
	struct symbolic address =
		plus(sum(state->registers[effect->base], state->registers[effect->other]), effect->offset);

	for (uint64_t left = effect->mask; left; left &= left - 1) {
		unsigned number = (unsigned)__builtin_ctzll(left);
		if (effect->kind == EFFECT_LOAD)
			set_register(state, number, state_load(interpreter, state, address));
		else
			store(interpreter, state, number, address);
		address = plus(address, interpreter->analyzer->machine->register_size);
	}
}

/* There is one symbol for an aligned sp, so its earlier meaning must go. */
static struct symbolic realign(struct state *state)
{
	for (unsigned number = 0; number < DECODER_REGISTERS; number++)
		if (state->registers[number].symbol == SYMBOL_ALIGNED)
			state->registers[number] = unknown;
	for (unsigned i = state->slot_count; i-- > 0;)
		if (state->slots[i].address.symbol == SYMBOL_ALIGNED)
			remove_slot(state, i);
	return value_of(SYMBOL_ALIGNED);
}

static struct symbolic constant(const struct interpreter *interpreter, uint64_t number)
{
	return value_at(SYMBOL_ZERO, sign_extend(number, 8u * interpreter->analyzer->machine->register_size));
}

static struct symbolic compute(const struct interpreter *interpreter, struct state *state, const struct effect *effect,
			       uint64_t literal)
{
	const struct analyzer *analyzer = interpreter->analyzer;
	struct symbolic base = state->registers[effect->base], other = state->registers[effect->other];
	uint64_t number = (uint64_t)(int64_t)base.offset;

	switch (effect->kind) {
	case EFFECT_SET:
		return plus(base, effect->offset);
	case EFFECT_ADD:
		return sum(base, other);
	case EFFECT_SUBTRACT:
		return other.symbol == SYMBOL_ZERO ? plus(base, -(int64_t)other.offset) : unknown;
	case EFFECT_MASK:
		if (base.symbol == SYMBOL_ZERO)
			return constant(interpreter, (number & effect->mask) | (uint64_t)(int64_t)effect->offset);
		return effect->to == analyzer->machine->sp && base.symbol == effect->to ? realign(state) : unknown;
	case EFFECT_SHIFT:
		return base.symbol == SYMBOL_ZERO ? constant(interpreter, number << effect->offset % 64) : unknown;
	default:
		return memory_word(analyzer->process, literal, &number) ? constant(interpreter, number) : unknown;
	}
}

static void apply(struct interpreter *interpreter, struct state *state, const struct effect *effect, uint64_t literal)
{
	unsigned sp = interpreter->analyzer->machine->sp;

	if (effect->kind == EFFECT_LOAD || effect->kind == EFFECT_STORE)
		transfer(interpreter, state, effect);
	else if (effect->kind == EFFECT_COMPARE)
		state->limit = effect->base == sp ? effect->other : effect->other == sp ? effect->base : DECODER_OTHER;
	else
		set_register(state, effect->to, compute(interpreter, state, effect, literal));
}

void state_step(struct interpreter *interpreter, struct state *state, const struct instruction *instruction,
		uint64_t address, bool taken)
{
	for (unsigned i = 0; i < instruction->effect_count; i++)
		if (taken || instruction->effects_always || instruction->effects[i].kind == EFFECT_COMPARE)
			apply(interpreter, state, &instruction->effects[i], instruction->literal);
	clobber(state, instruction->clobbers);
	if (instruction->flow == FLOW_NEXT || state->limit == DECODER_OTHER)
		return;
	bool loops = is_direct_jump(instruction) && instruction->conditional && instruction->target < address;
	/* A loop of stack probes lowers sp until it equals a limit. */
	if (loops && !taken)
		set_register(state, interpreter->analyzer->machine->sp, state->registers[state->limit]);
	if (!loops || !taken)
		state->limit = DECODER_OTHER;
}

static void run_helper(struct interpreter *interpreter, struct state *state, struct callee callee)
{
	struct analyzer *analyzer = interpreter->analyzer;
	const struct machine *machine = analyzer->machine;
	uint64_t address = callee.address & ~(uint64_t)machine->mode_bit;
	struct instruction instruction;

	if (!machine->has_link_register)
		set_register(state, machine->sp, plus(state_sp(interpreter, state), -machine->register_size));
	for (unsigned i = 0; i < MAX_HELPER_LENGTH; i++) {
		if (!analyzer_decode(analyzer, address, callee.address & machine->mode_bit, &instruction))
			break;
		state_step(interpreter, state, &instruction, address, true);
		if (instruction.flow == FLOW_RETURN)
			return;
		address = is_direct_jump(&instruction) ? analyzer_target(analyzer, &instruction)
						       : address + instruction.size;
	}
	set_register(state, machine->sp, unknown);
}

/* Whether an unknown callee takes a word off the stack. If it does, the code behind the call would otherwise come to
 * its next call or its return with sp just that much too low. */
static bool pops_a_word(struct interpreter *interpreter, uint64_t address)
{
	struct analyzer *analyzer = interpreter->analyzer;
	struct interpreter ahead = {.analyzer = analyzer};
	int word = analyzer->machine->register_size;
	struct instruction instruction;
	struct state state;

	state_begin(&ahead, &state);
	for (unsigned i = 0; i < MAX_LOOKAHEAD && analyzer_decode(analyzer, address, false, &instruction); i++) {
		if (instruction.flow == FLOW_CALL && callee_of(analyzer, &instruction).kind == CALLEE_HELPER) {
			instruction.flow = FLOW_NEXT;
		} else if (instruction.flow == FLOW_CALL || instruction.flow == FLOW_RETURN) {
			struct symbolic sp =
				plus(state_sp(&ahead, &state), instruction.flow == FLOW_CALL ? word : 2 * word);
			return sp.symbol == analyzer->machine->sp && sp.offset % analyzer->decoder->call_alignment == 0;
		}
		state_step(&ahead, &state, &instruction, address, !instruction.conditional);
		if (falls_through(&instruction))
			address += instruction.size;
		else if (is_direct_jump(&instruction))
			address = instruction.target;
		else
			break;
	}
	return false;
}

void state_call(struct interpreter *interpreter, struct state *state, struct callee callee, uint64_t next)
{
	const struct analyzer *analyzer = interpreter->analyzer;
	const struct machine *machine = analyzer->machine;
	struct symbolic sp = state_sp(interpreter, state), link = state->registers[analyzer->link];

	/* The call itself has clobbered the link register, unless it links through another. */
	if (link.symbol == SYMBOL_UNKNOWN && machine->has_link_register)
		state->registers[analyzer->link] = value_of(SYMBOL_STALE);
	if (callee.kind == CALLEE_HELPER) {
		run_helper(interpreter, state, callee);
	} else {
		clobber(state, (register_bit(DECODER_REGISTERS) - 1) & ~analyzer->preserved &
				       ~register_bit(machine->sp) & ~register_bit(analyzer->link));
		for (unsigned i = state->slot_count; i-- > 0;)
			if (state->slots[i].address.symbol == sp.symbol && state->slots[i].address.offset < sp.offset)
				remove_slot(state, i);
	}
	if (callee.kind == CALLEE_UNKNOWN && analyzer->decoder->callees_pop &&
	    (interpreter->mid_function || state_call_is_sound(interpreter, state)) && pops_a_word(interpreter, next))
		callee.pops = machine->register_size;
	set_register(state, machine->sp, plus(state_sp(interpreter, state), callee.pops));
}

static bool has_slot(const struct state *state, const struct slot *slot)
{
	for (unsigned i = 0; i < state->slot_count; i++)
		if (value_equal(state->slots[i].address, slot->address))
			return value_equal(state->slots[i].value, slot->value);
	return false;
}

bool state_merge(struct state *into, const struct state *other)
{
	bool changed = false;

	for (unsigned number = 0; number < DECODER_REGISTERS; number++) {
		struct symbolic *value = &into->registers[number];
		if (value->symbol != SYMBOL_UNKNOWN && !value_equal(*value, other->registers[number])) {
			*value = unknown;
			changed = true;
		}
	}
	for (unsigned i = into->slot_count; i-- > 0;) {
		if (!has_slot(other, &into->slots[i])) {
			remove_slot(into, i);
			changed = true;
		}
	}
	return changed;
}

unsigned state_frame_register(const struct interpreter *interpreter, const struct state *state)
{
	for (const uint8_t *number = interpreter->analyzer->decoder->frame_registers; *number; number++)
		if (is_in_stack(interpreter, state->registers[*number]))
			return *number;
	return DECODER_OTHER;
}

bool state_holds(const struct state *state, struct symbolic value, uint64_t registers)
{
	for (unsigned i = 0; i < state->slot_count; i++)
		if (value_equal(state->slots[i].value, value))
			return true;
	for (unsigned number = 0; number < DECODER_REGISTERS; number++)
		if (registers >> number & 1 && value_equal(state->registers[number], value))
			return true;
	return false;
}

static bool disagree_on_return_address(const struct analyzer *analyzer, const struct state *left,
				       const struct state *right)
{
	struct symbolic return_address = value_of(analyzer->link);

	if (value_equal(left->registers[analyzer->link], return_address) ==
	    value_equal(right->registers[analyzer->link], return_address))
		return false;
	struct state merged = *left;
	state_merge(&merged, right);
	return !state_holds(&merged, return_address, UINT64_MAX);
}

bool state_conflicts(const struct interpreter *interpreter, const struct state *left, const struct state *right)
{
	struct symbolic left_sp = state_sp(interpreter, left), right_sp = state_sp(interpreter, right);

	if (disagree_on_return_address(interpreter->analyzer, left, right))
		return true;
	if (value_equal(left_sp, right_sp) || left->limit != DECODER_OTHER || right->limit != DECODER_OTHER)
		return false;
	for (const uint8_t *number = interpreter->analyzer->decoder->frame_registers; *number; number++)
		if (is_in_stack(interpreter, left->registers[*number]) &&
		    value_equal(left->registers[*number], right->registers[*number]))
			return false;
	/* Within a loop of stack probes, sp is unknown and there is no frame pointer. */
	return (left_sp.symbol != SYMBOL_UNKNOWN || state_frame_register(interpreter, left) != DECODER_OTHER) &&
	       (right_sp.symbol != SYMBOL_UNKNOWN || state_frame_register(interpreter, right) != DECODER_OTHER);
}

bool state_is_above_entry(const struct interpreter *interpreter, const struct state *state)
{
	struct symbolic sp = state_sp(interpreter, state);

	return sp.symbol == interpreter->analyzer->machine->sp && sp.offset > 0;
}

bool state_call_is_sound(const struct interpreter *interpreter, const struct state *state)
{
	const struct analyzer *analyzer = interpreter->analyzer;
	struct symbolic sp = state_sp(interpreter, state);
	int alignment = analyzer->decoder->call_alignment;

	if (!is_in_stack(interpreter, sp) && state_frame_register(interpreter, state) == DECODER_OTHER)
		return false;
	if (sp.symbol == analyzer->machine->sp &&
	    (sp.offset >= 0 || (alignment && -(sp.offset % alignment) != alignment - analyzer->machine->register_size)))
		return false;
	return alignment || state_holds(state, value_of(analyzer->link), analyzer->preserved);
}
