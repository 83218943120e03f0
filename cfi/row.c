#include "cfi/row.h"

#include "cfi/expression.h"

const struct row *row_finish(struct arena *arena, const struct row_draft *draft)
{
	struct rule rules[REGISTER_COUNT];
	struct row *row = arena_copy(arena, &draft->row, sizeof *row);

	row->count = 0;
	for (unsigned column = 0; column < REGISTER_COUNT; column++) {
		if (draft->columns[column].kind == RULE_NONE)
			continue;
		rules[row->count] = draft->columns[column];
		rules[row->count++].column = (uint8_t)column;
	}
	row->rules = arena_copy(arena, rules, row->count * sizeof *rules);
	return row;
}

const struct rule *row_rule(const struct row *row, unsigned column)
{
	for (unsigned i = 0; i < row->count; i++)
		if (row->rules[i].column == column)
			return &row->rules[i];
	return NULL;
}

/* The work on one row. */
struct evaluation {
	struct process *process;
	const struct row *row;
	const struct registers *registers;
	uint64_t cfa;
	const char *failure; /* why the last rule gave nothing; NULL if `unreadable` is the reason */
	uint64_t unreadable;
};

static bool load(struct evaluation *evaluation, uint64_t address, uint64_t *value)
{
	struct process *process = evaluation->process;

	evaluation->failure = NULL;
	evaluation->unreadable = address & word_mask(process->encoding);
	return memory_uint(process, evaluation->unreadable, process->machine->register_size, value);
}

static bool fetch(struct evaluation *evaluation, unsigned number, uint64_t *value)
{
	evaluation->failure = "the unwind rules need a register whose value is lost";
	return machine_register(evaluation->process->machine, evaluation->registers, number, value);
}

static bool compute(struct evaluation *evaluation, const struct rule *rule, uint64_t *value)
{
	struct expression expression = {
		.process = evaluation->process, .registers = evaluation->registers, .bias = evaluation->row->bias};

	if (rule != &evaluation->row->cfa)
		expression_push(&expression, evaluation->cfa);
	expression_run(&expression, (struct bytes){rule->expression, rule->expression_size});
	*value = expression_pop(&expression);
	evaluation->failure = expression.failure;
	return !expression.failure;
}

static inline __attribute__((always_inline)) bool evaluate(struct evaluation *evaluation, const struct rule *rule,
							   uint64_t *value)
{
	switch (rule->kind) {
	case RULE_AT_CFA:
		return load(evaluation, evaluation->cfa + (uint64_t)rule->offset, value);
	case RULE_CFA:
		*value = evaluation->cfa + (uint64_t)rule->offset;
		return true;
	case RULE_SAME:
		return fetch(evaluation, rule->column, value);
	case RULE_REGISTER:
		if (!fetch(evaluation, rule->base, value))
			return false;
		*value += (uint64_t)rule->offset;
		return true;
	case RULE_AT_REGISTER:
		if (!fetch(evaluation, rule->base, value) || !load(evaluation, *value + (uint64_t)rule->offset, value))
			return false;
		*value += (uint64_t)(int64_t)rule->addend;
		return true;
	case RULE_AT_EXPRESSION:
		return compute(evaluation, rule, value) && load(evaluation, *value, value);
	case RULE_EXPRESSION:
		return compute(evaluation, rule, value);
	default:
		evaluation->failure = "the unwind rules do not say where the frame is";
		return false;
	}
}

static struct step failed(const struct evaluation *evaluation)
{
	return step_failed(evaluation->failure
				   ? evaluation->failure
				   : memory_explain(evaluation->process, "the stack", evaluation->unreadable));
}

/* The registers that stay as they are unless a rule speaks of them. */
static struct register_set kept_registers(const struct machine *machine, const struct row *row)
{
	struct register_set kept = machine_kept_registers(machine);

	/* Code that returns through another register, such as RISC-V's millicode, leaves the link register alone. */
	if (machine->has_link_register && row->return_column != machine->return_column)
		kept.bits[machine->return_column / 64] |= REGISTER_BIT(machine->return_column);
	return kept;
}

/* A step by a frame record loses sp. If the next function made such a record too, its row says how far from the CFA. */
static bool cfa_from_record(struct evaluation *evaluation, const struct rule *return_rule, uint64_t *cfa)
{
	const struct machine *machine = evaluation->process->machine;
	const struct rule *rule = &evaluation->row->cfa;

	if (!machine->record_pointer || rule->kind != RULE_REGISTER || rule->base != machine->sp)
		return false;
	rule = row_rule(evaluation->row, machine->record_pointer);
	if (!rule || !return_rule || rule->kind != RULE_AT_CFA || return_rule->kind != RULE_AT_CFA ||
	    (uint64_t)return_rule->offset - (uint64_t)rule->offset != machine->register_size ||
	    !fetch(evaluation, machine->record_pointer, cfa))
		return false;
	*cfa -= (uint64_t)rule->offset;
	return true;
}

struct step row_apply(struct process *process, const struct row *row, struct registers *registers)
{
	const struct machine *machine = process->machine;
	struct evaluation evaluation = {.process = process, .row = row, .registers = registers};
	const struct rule *return_rule = row_rule(row, row->return_column);
	uint64_t values[REGISTER_COUNT], cfa, pc;
	bool known[REGISTER_COUNT];

	if (return_rule && return_rule->kind == RULE_UNDEFINED)
		return (struct step){.result = STEP_OUTERMOST};
	if (!evaluate(&evaluation, &row->cfa, &cfa) && !cfa_from_record(&evaluation, return_rule, &cfa))
		return failed(&evaluation);
	evaluation.cfa = cfa & word_mask(process->encoding);
	if (return_rule ? !evaluate(&evaluation, return_rule, &pc) : !fetch(&evaluation, row->return_column, &pc))
		return failed(&evaluation);

	/* Every rule sees the callee's registers, so none changes before all are worked out. */
	for (unsigned i = 0; i < row->count; i++) {
		values[i] = pc;
		known[i] = &row->rules[i] == return_rule || evaluate(&evaluation, &row->rules[i], &values[i]);
	}
	struct register_set kept = kept_registers(machine, row);
	registers->known.bits[0] &= kept.bits[0];
	registers->known.bits[1] &= kept.bits[1];
	if (row->loose_sp)
		registers_forget(registers, machine->sp);
	else
		registers_set(registers, machine->sp, evaluation.cfa + (uint64_t)(int64_t)machine->cfa_to_sp);
	for (unsigned i = 0; i < row->count; i++) {
		if (known[i])
			registers_set(registers, row->rules[i].column, values[i]);
		else if (row->rules[i].column != machine->sp)
			registers_forget(registers, row->rules[i].column);
	}
	registers->value[machine->sp] =
		(registers->value[machine->sp] + machine->stack_bias) & word_mask(process->encoding);
	/* The call overwrote what the caller had there. */
	if (!row->signal_frame)
		registers_forget(registers, row->return_column);
	if (pc && !row->signal_frame)
		pc += machine->return_offset;
	registers->pc = pc & process->code_mask;
	registers->alternate_mode = pc & machine->mode_bit;
	registers->interrupted = row->signal_frame;

	/* A window's return address was read from memory by the step before, as this one reads the next. */
	if (machine->has_windows && return_rule && return_rule->kind == RULE_REGISTER)
		return_rule = row_rule(row, return_rule->base);
	unsigned kind = return_rule ? return_rule->kind : RULE_NONE;
	return (struct step){
		.result = STEP_DONE,
		.cfa = evaluation.cfa,
		.from_memory = kind == RULE_AT_CFA || kind == RULE_AT_REGISTER || kind == RULE_AT_EXPRESSION,
	};
}
