#include "arch/analysis/rules.h"

static uint8_t column_of(const struct analyzer *analyzer, unsigned number)
{
	return number == DECODER_LINK ? analyzer->machine->return_column : (uint8_t)number;
}

/* Sets the fields one by one, to leave the padding as it is. */
static bool set_rule(struct rule *rule, enum rule_kind kind, unsigned base, int64_t offset)
{
	rule->kind = (uint8_t)kind;
	rule->base = (uint8_t)base;
	rule->offset = offset;
	return true;
}

/* The CFA less the sp at a function's entry. */
static int entry_to_cfa(const struct machine *machine)
{
	return machine->has_link_register ? -machine->cfa_to_sp : machine->register_size;
}

static bool is_below_sp(const struct interpreter *interpreter, const struct state *state, struct symbolic address)
{
	struct symbolic sp = state_sp(interpreter, state);

	return address.symbol == sp.symbol && address.offset < sp.offset;
}

static bool find_cfa(const struct interpreter *interpreter, const struct state *state, unsigned base, struct rule *cfa)
{
	const struct machine *machine = interpreter->analyzer->machine;
	struct symbolic value = state->registers[base];

	if (value.symbol == machine->sp)
		return set_rule(cfa, RULE_REGISTER, base, (int64_t)entry_to_cfa(machine) - value.offset);
	for (unsigned i = 0; i < state->slot_count && value.symbol == SYMBOL_ALIGNED; i++) {
		const struct slot *slot = &state->slots[i];
		if (slot->address.symbol == SYMBOL_ALIGNED && slot->value.symbol == machine->sp &&
		    !is_below_sp(interpreter, state, slot->address)) {
			cfa->addend = (int32_t)((int64_t)entry_to_cfa(machine) - slot->value.offset);
			return set_rule(cfa, RULE_AT_REGISTER, base, (int64_t)slot->address.offset - value.offset);
		}
	}
	return false;
}

static bool find_slot(const struct interpreter *interpreter, const struct state *state, unsigned number, unsigned base,
		      bool below_sp, struct rule *rule)
{
	const struct machine *machine = interpreter->analyzer->machine;
	unsigned frame = state_frame_register(interpreter, state);

	if (state->registers[base].symbol != SYMBOL_ALIGNED)
		base = state->registers[frame].symbol == SYMBOL_ALIGNED ? frame : machine->sp;
	for (unsigned i = 0; i < state->slot_count; i++) {
		struct symbolic address = state->slots[i].address;
		if (!value_equal(state->slots[i].value, value_of(number)) ||
		    below_sp != is_below_sp(interpreter, state, address))
			continue;
		if (address.symbol == machine->sp)
			return set_rule(rule, RULE_AT_CFA, 0, (int64_t)address.offset - entry_to_cfa(machine));
		if (state->registers[base].symbol == SYMBOL_ALIGNED)
			return set_rule(rule, RULE_AT_REGISTER, base,
					(int64_t)address.offset - state->registers[base].offset);
	}
	return false;
}

static bool find_copy(const struct analyzer *analyzer, const struct state *state, unsigned number, uint64_t among,
		      struct rule *rule)
{
	for (unsigned other = 0; other <= DECODER_LINK; other++)
		if (among >> other & 1 && value_equal(state->registers[other], value_of(number)))
			return other == number || set_rule(rule, RULE_REGISTER, column_of(analyzer, other), 0);
	return false;
}

/* The places are tried from the safest on. A word below sp lasts only where the ABI has a red zone, but that is also
 * the only place where a compiler leaves a value nowhere else. */
static bool find_register(const struct interpreter *interpreter, const struct state *state, unsigned number,
			  unsigned base, struct rule *rule)
{
	const struct analyzer *analyzer = interpreter->analyzer;

	return find_slot(interpreter, state, number, base, false, rule) ||
	       find_copy(analyzer, state, number, analyzer->preserved & register_bit(number), rule) ||
	       find_copy(analyzer, state, number, analyzer->preserved, rule) ||
	       find_copy(analyzer, state, number, register_bit(number), rule) ||
	       find_copy(analyzer, state, number, UINT64_MAX, rule) ||
	       ((number != analyzer->link || analyzer->machine->has_link_register) &&
		find_slot(interpreter, state, number, base, true, rule));
}

bool rules_from_entry(const struct interpreter *interpreter, const struct state *state, unsigned base,
		      struct rules *rules)
{
	const struct analyzer *analyzer = interpreter->analyzer;

	memset(rules, 0, sizeof *rules);
	if (!find_cfa(interpreter, state, base, &rules->cfa) ||
	    !find_register(interpreter, state, analyzer->link, base, &rules->registers[analyzer->link]))
		return false;
	for (uint64_t left = analyzer->preserved; left; left &= left - 1) {
		unsigned number = (unsigned)__builtin_ctzll(left);
		if (!find_register(interpreter, state, number, base, &rules->registers[number]))
			rules->registers[number].kind = RULE_UNDEFINED;
	}
	return true;
}

/* A rule for a value, in terms of the registers at the beginning. */
static bool express(const struct interpreter *interpreter, struct symbolic value, struct rule *rule)
{
	const struct analyzer *analyzer = interpreter->analyzer;

	if (value.symbol <= DECODER_LINK)
		return set_rule(rule, RULE_REGISTER, column_of(analyzer, value.symbol), value.offset);
	if (value.symbol < SYMBOL_LOADED)
		return false;
	struct symbolic address = interpreter->loads.at[value.symbol - SYMBOL_LOADED];
	rule->addend = value.offset;
	return address.symbol < DECODER_LINK && set_rule(rule, RULE_AT_REGISTER, address.symbol, address.offset);
}

static bool express_saved(const struct interpreter *interpreter, struct symbolic value, struct symbolic cfa,
			  unsigned number, struct rule *rule)
{
	if (value.offset)
		return false;
	if (value.symbol >= SYMBOL_LOADED) {
		struct symbolic address = interpreter->loads.at[value.symbol - SYMBOL_LOADED];
		if (address.symbol == cfa.symbol)
			return set_rule(rule, RULE_AT_CFA, 0, (int64_t)address.offset - cfa.offset);
	}
	return value.symbol == number || express(interpreter, value, rule);
}

bool rules_from_exit(const struct interpreter *interpreter, const struct state *state, struct symbolic return_address,
		     struct rules *rules)
{
	const struct analyzer *analyzer = interpreter->analyzer;
	struct symbolic cfa = state_sp(interpreter, state);

	memset(rules, 0, sizeof *rules);
	if (state->overflowed || __builtin_sub_overflow(cfa.offset, analyzer->machine->cfa_to_sp, &cfa.offset) ||
	    !express(interpreter, cfa, &rules->cfa) ||
	    !express_saved(interpreter, return_address, cfa, analyzer->link, &rules->registers[analyzer->link]))
		return false;
	for (uint64_t left = analyzer->preserved; left; left &= left - 1) {
		unsigned number = (unsigned)__builtin_ctzll(left);
		if (!express_saved(interpreter, state->registers[number], cfa, number, &rules->registers[number]))
			rules->registers[number].kind = RULE_UNDEFINED;
	}
	return true;
}

const struct row *rules_finish(const struct analyzer *analyzer, const struct rules *rules)
{
	const struct machine *machine = analyzer->machine;
	struct row_draft draft = {.row = {.cfa = rules->cfa, .return_column = machine->return_column}};

	/* The decoders do not follow floating-point registers. */
	for (unsigned column = DECODER_LINK; column < REGISTER_COUNT; column++)
		if (column != machine->return_column && register_set_has(&machine->preserved, column))
			draft.columns[column].kind = RULE_UNDEFINED;
	for (unsigned number = 0; number <= DECODER_LINK; number++)
		if (rules->registers[number].kind != RULE_NONE)
			draft.columns[column_of(analyzer, number)] = rules->registers[number];
	return row_finish(analyzer->process->arena, &draft);
}

static bool rule_survives_call(const struct analyzer *analyzer, const struct rule *rule)
{
	return rule && (rule->kind == RULE_AT_CFA || rule->base == analyzer->machine->sp ||
			(rule->base < DECODER_LINK && analyzer->preserved >> rule->base & 1));
}

bool row_survives_call(const struct analyzer *analyzer, const struct row *row)
{
	return rule_survives_call(analyzer, &row->cfa) &&
	       rule_survives_call(analyzer, row_rule(row, row->return_column));
}
