#include "runtime/jit/regions.h"

#include "cfi/module_cfi.h"
#include "cfi/program.h"
#include "runtime/jit/machines.h"

enum tag {
	OP_STOP,
	OP_SAVE_REG,
	OP_SPILL_FP_REL,
	OP_SPILL_SP_REL,
	OP_ADD,
	OP_POP_FRAMES,
	OP_LABEL_STATE,
	OP_COPY_STATE,
	OP_ALIAS,
};

enum {
	MAX_REGIONS = 4096,
	MAX_OPERATIONS = 4096, /* of one region */
	MAX_LABELS = 256,
	OPERATION_HEAD_SIZE = 8, /* a tag, a predicate, a register and `when`; a word follows */
	BEFORE_REGION = -1,      /* as `when` */
};

struct operation {
	int64_t when;
	unsigned order; /* among those of one instruction */
	uint8_t tag;
	uint16_t subject; /* a register */
	uint64_t value;
};

/* The frame between two instructions. The CFA is the caller's sp. */
struct state {
	int64_t depth; /* the CFA less sp */
	struct row_draft draft;
};

struct label {
	uint64_t name;
	struct state state;
};

struct interpreter {
	struct registry *registry;
	const struct machine *machine;
	const struct dialect *dialect;
	struct state state;
	VEC(struct label) labels;
	VEC(struct operation) operations; /* of the region at hand */
	uint64_t alias;                   /* an address whose row is the answer, or 0 */
	bool failed;
};

static bool is_past(const struct interpreter *run, uint64_t index, int limit, const char *what)
{
	if (index >= (uint64_t)limit)
		warnings_add(run->registry->process->warnings,
			     "a procedure of generated code has more %s than the limit of %d", what, limit);
	return index >= (uint64_t)limit;
}

static void enter_procedure(struct interpreter *run)
{
	const struct machine *machine = run->machine;
	struct state *state = &run->state;

	*state = (struct state){.depth = machine->has_link_register ? 0 : machine->encoding.word};
	state->draft.row.cfa = (struct rule){.kind = RULE_REGISTER, .base = machine->sp};
	state->draft.row.return_column = machine->return_column;
	state->draft.columns[machine->sp].kind = RULE_CFA;
	if (!machine->has_link_register)
		state->draft.columns[machine->return_column] =
			(struct rule){.kind = RULE_AT_CFA, .offset = -state->depth};
}

static uint8_t column_of(struct interpreter *run, uint64_t number)
{
	const struct dialect *dialect = run->dialect;

	if (number < COUNT_OF(dialect->renumbered) && dialect->renumbered[1])
		return dialect->renumbered[number];
	run->failed |= number >= REGISTER_COUNT;
	return run->failed ? 0 : (uint8_t)number;
}

static int64_t difference(int64_t left, int64_t right)
{
	return (int64_t)((uint64_t)left - (uint64_t)right);
}

static void add(struct interpreter *run, uint8_t column, int64_t value)
{
	struct state *state = &run->state;
	struct rule *cfa = &state->draft.row.cfa;

	if (column != run->machine->sp) {
		if (column == cfa->base)
			cfa->offset = difference(cfa->offset, value);
		else if (state->draft.columns[column].kind == RULE_NONE)
			state->draft.columns[column].kind = RULE_UNDEFINED;
		return;
	}
	state->depth = difference(state->depth, value);
	/* A slot that was popped has given its register back, the frame pointer included. */
	for (unsigned i = 0; i < REGISTER_COUNT && value > 0; i++) {
		struct rule *rule = &state->draft.columns[i];
		if (rule->kind != RULE_AT_CFA || rule->offset >= difference(0, state->depth))
			continue;
		rule->kind = RULE_NONE;
		if (i == cfa->base)
			cfa->base = run->machine->sp;
	}
}

static void save(struct interpreter *run, uint8_t column, uint8_t into)
{
	struct state *state = &run->state;

	if (column == run->machine->sp)
		state->draft.row.cfa = (struct rule){.kind = RULE_REGISTER, .base = into, .offset = state->depth};
	else
		state->draft.columns[column] = (struct rule){.kind = RULE_REGISTER, .base = into};
}

static void spill(struct interpreter *run, uint8_t column, bool from_sp, int64_t offset)
{
	struct state *state = &run->state;
	const struct rule *cfa = &state->draft.row.cfa;
	struct rule *rule = &state->draft.columns[column];

	if (column == run->machine->sp)
		run->failed = true;
	else if (from_sp)
		*rule = (struct rule){.kind = RULE_AT_CFA, .offset = difference(offset, state->depth)};
	else if (cfa->base != run->machine->sp)
		*rule = (struct rule){.kind = RULE_AT_CFA, .offset = difference(offset, cfa->offset)};
	else
		*rule = (struct rule){.kind = RULE_AT_REGISTER, .base = run->dialect->frame_pointer, .offset = offset};
}

static void copy_state(struct interpreter *run, uint64_t name)
{
	for (size_t i = run->labels.count; i-- > 0;) {
		if (run->labels.at[i].name == name) {
			run->state = run->labels.at[i].state;
			return;
		}
	}
	run->failed = true;
}

static void carry_out(struct interpreter *run, const struct operation *operation)
{
	int64_t value = sign_extend(operation->value, run->machine->encoding.word * 8u);

	switch (operation->tag) {
	case OP_SAVE_REG:
		save(run, column_of(run, operation->subject), column_of(run, operation->value));
		break;
	case OP_SPILL_FP_REL:
	case OP_SPILL_SP_REL:
		spill(run, column_of(run, operation->subject), operation->tag == OP_SPILL_SP_REL, value);
		break;
	case OP_ADD:
		add(run, column_of(run, operation->subject), value);
		break;
	case OP_POP_FRAMES:
		enter_procedure(run);
		break;
	case OP_LABEL_STATE:
		run->failed |= is_past(run, run->labels.count, MAX_LABELS, "labels");
		vec_push(run->registry->process->arena, &run->labels, (struct label){operation->value, run->state});
		break;
	case OP_COPY_STATE:
		copy_state(run, operation->value);
		break;
	default:
		run->failed = true;
	}
}

static int compare_operations(const void *left, const void *right)
{
	const struct operation *a = left, *b = right;

	return a->when != b->when ? (a->when > b->when) - (a->when < b->when) : compare_u64(a->order, b->order);
}

/* Reads a region's operations into the order in which they take effect. */
static void read_operations(struct interpreter *run, uint64_t address, uint64_t count, int64_t length)
{
	struct process *process = run->registry->process;
	size_t size = OPERATION_HEAD_SIZE + (size_t)process->encoding.word;
	int64_t latest = BEFORE_REGION;

	run->operations.count = 0;
	for (unsigned i = 0; i < count && !run->failed; i++) {
		uint8_t buffer[OPERATION_HEAD_SIZE + 8];
		struct reader reader =
			reader_of((struct bytes){buffer, memory_read_some(process, address + i * size, buffer, size)},
				  process->encoding);
		struct operation operation = {.tag = reader_u8(&reader)};
		if (operation.tag == OP_STOP && !reader.failed)
			break;
		reader_u8(&reader); /* the predicate, which only IA-64 has */
		operation.subject = reader_u16(&reader);
		operation.when = reader_int(&reader, 4);
		operation.value = reader_word(&reader);
		run->failed = reader.failed || is_past(run, i, MAX_OPERATIONS, "operations in a region") ||
			      !registry_count_bytes(run->registry, size);
		/* A label names the state that the operations before it lead to. */
		if (operation.tag == OP_LABEL_STATE)
			operation.when = latest;
		latest = operation.when > latest ? operation.when : latest;
		/* A push stores relative to the sp that it leaves. An empty region has only the order of its array. */
		operation.order = operation.tag == OP_ADD && length ? i : MAX_OPERATIONS + i;
		vec_push(process->arena, &run->operations, operation);
	}
	vec_sort(&run->operations, compare_operations);
}

/* Carries out the operations of the instructions before the one with the index `target`. */
static void run_region(struct interpreter *run, int64_t length, int64_t target)
{
	vec_each (operation, &run->operations) {
		int64_t when = operation->when < length ? operation->when : length - 1;
		if (operation->tag == OP_ALIAS) {
			if (when <= target && target < length)
				run->alias =
					operation->value + (uint64_t)(target - when) * run->dialect->instruction_size;
		} else if (when < target && !run->failed) {
			carry_out(run, operation);
		}
	}
}

static void run_regions(struct interpreter *run, uint64_t region, int64_t procedure_length, int64_t target)
{
	struct process *process = run->registry->process;
	uint64_t word = process->encoding.word, next, length_field, count;
	int64_t start = 0;

	for (unsigned i = 0; region && start <= target && !run->failed; i++, region = next) {
		if (is_past(run, i, MAX_REGIONS, "regions") || !memory_word(process, region, &next) ||
		    !memory_uint(process, region + word, 4, &length_field) ||
		    !memory_uint(process, region + word + 4, 4, &count)) {
			run->failed = true;
			return;
		}
		int64_t length = sign_extend(length_field, 32);
		if (length < 0) { /* the last region, which counts from the procedure's end */
			length = -length;
			start = procedure_length - length;
			next = 0;
		}
		read_operations(run, region + word + 8, count, length);
		if (start <= target)
			run_region(run, length, target - start);
		start += length;
	}
}

static const struct row *row_of_alias(struct process *process, uint64_t address)
{
	struct module *module = module_at(process, address);
	struct fde fde;

	return module && cfi_module_find(process, module, address, &fde)
		       ? cfi_row(process->arena, &fde, address - module->bias)
		       : NULL;
}

const struct row *regions_row(struct registry *registry, uint64_t first, uint64_t start, uint64_t end, uint64_t address)
{
	struct process *process = registry->process;
	struct interpreter run = {.registry = registry, .machine = process->machine};

	run.dialect = jit_dialect(process->header.machine);
	if (!run.dialect || !run.machine || !first || end - start > INT32_MAX)
		return NULL;
	enter_procedure(&run);
	run_regions(&run, first, (int64_t)((end - start) / run.dialect->instruction_size),
		    (int64_t)((address - start) / run.dialect->instruction_size));
	if (run.labels.at)
		arena_release(process->arena, run.labels.at);
	if (run.operations.at)
		arena_release(process->arena, run.operations.at);
	if (run.failed)
		return NULL;
	if (run.alias)
		return row_of_alias(process, run.alias);
	if (run.state.draft.row.cfa.base == run.machine->sp)
		run.state.draft.row.cfa.offset = run.state.depth;
	return row_finish(process->arena, &run.state.draft);
}
