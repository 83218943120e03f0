#include "arch/analysis/forward.h"

#include "arch/analysis/rules.h"

enum {
	MAX_VISITED = 5000
};

struct way {
	uint64_t address;
	bool behind_call; /* it has crossed one, which may not have returned */
	uint64_t call_sp; /* sp at the last such call, less sp at the start */
	struct state state;
};

struct run {
	struct interpreter interpreter;
	struct map visited;
	VEC(struct way) open;
	VEC(struct way) at_calls; /* taken up in this order, and only when no way without a further call is left */
	const struct row *row;
};

/* A way that has run through a call that never returns, and on into other code, mostly gives itself away here. */
static bool is_believable(const struct run *run, const struct way *way, const struct rules *rules)
{
	const struct analyzer *analyzer = run->interpreter.analyzer;
	const struct rule *return_address = &rules->registers[analyzer->link];
	int alignment = analyzer->decoder->call_alignment;

	if (alignment &&
	    (return_address->kind != RULE_AT_CFA || return_address->offset != -analyzer->machine->register_size))
		return false;
	if (rules->cfa.kind != RULE_REGISTER || rules->cfa.base != analyzer->machine->sp)
		return true;
	return rules->cfa.offset + analyzer->machine->cfa_to_sp >= (alignment ? analyzer->machine->register_size : 0) &&
	       !(way->behind_call && alignment && ((uint64_t)rules->cfa.offset - way->call_sp) % (unsigned)alignment);
}

static void leave(struct run *run, const struct way *way, struct symbolic return_address)
{
	struct rules rules;

	if (rules_from_exit(&run->interpreter, &way->state, return_address, &rules) && is_believable(run, way, &rules))
		run->row = rules_finish(run->interpreter.analyzer, &rules);
}

/* A jump to another module's function ends as a return would. */
static void leave_by_tail_call(struct run *run, struct way *way)
{
	const struct analyzer *analyzer = run->interpreter.analyzer;
	struct instruction pop = {0};

	if (!analyzer->machine->has_link_register) {
		emit_transfer(&pop, true, register_bit(analyzer->link), analyzer->machine->sp, 0);
		emit_set(&pop, analyzer->machine->sp, analyzer->machine->sp, analyzer->machine->register_size);
		state_step(&run->interpreter, &way->state, &pop, way->address, true);
	}
	leave(run, way, way->state.registers[analyzer->link]);
}

static void take_branch(struct run *run, struct way way, const struct instruction *instruction)
{
	struct analyzer *analyzer = run->interpreter.analyzer;

	state_step(&run->interpreter, &way.state, instruction, way.address, true);
	if (instruction->flow == FLOW_RETURN) {
		leave(run, &way, way.state.registers[instruction->through]);
	} else if (analyzer->resolve(analyzer->context, instruction).linked) {
		leave_by_tail_call(run, &way);
	} else if (!instruction->indirect) {
		way.address = analyzer_target(analyzer, instruction);
		if (!map_get(&run->visited, way.address))
			vec_push(&analyzer->scratch, &run->open, way);
	}
}

static void follow(struct run *run, struct way way)
{
	struct analyzer *analyzer = run->interpreter.analyzer;
	struct instruction instruction;

	while (!run->row && run->visited.count < MAX_VISITED && !map_get(&run->visited, way.address) &&
	       analyzer_decode(analyzer, way.address, run->interpreter.alternate_mode, &instruction)) {
		map_put(&analyzer->scratch, &run->visited, way.address, run);
		if (instruction.flow == FLOW_CALL && !instruction.conditional) {
			vec_push(&analyzer->scratch, &run->at_calls, way);
			return;
		}
		if (instruction.flow == FLOW_JUMP || instruction.flow == FLOW_RETURN)
			take_branch(run, way, &instruction);
		if (!falls_through(&instruction))
			return;
		state_step(&run->interpreter, &way.state, &instruction, way.address, !instruction.conditional);
		way.address += instruction.size;
	}
}

static void cross_call(struct run *run, struct way way)
{
	struct analyzer *analyzer = run->interpreter.analyzer;
	struct instruction call;
	struct span span;

	if (!analyzer_decode(analyzer, way.address, run->interpreter.alternate_mode, &call))
		return;
	struct callee callee = callee_of(analyzer, &call);
	uint64_t next = way.address + call.size;
	if (callee.kind == CALLEE_NEVER_RETURNS ||
	    (analyzer->extent(analyzer->context, way.address, &span) && !span_has(span, next)))
		return;
	if (!callee.simple && state_sp(&run->interpreter, &way.state).symbol == analyzer->machine->sp) {
		way.behind_call = true;
		way.call_sp = (uint64_t)(int64_t)state_sp(&run->interpreter, &way.state).offset;
	}
	state_step(&run->interpreter, &way.state, &call, way.address, true);
	state_call(&run->interpreter, &way.state, callee, next);
	way.address = next;
	follow(run, way);
}

const struct row *forward_row(struct analyzer *analyzer, uint64_t address, bool alternate_mode, bool in_call)
{
	struct run run = {.interpreter = {analyzer, alternate_mode, .mid_function = true}};
	struct way first = {.address = address};
	size_t crossed = 0;

	state_begin(&run.interpreter, &first.state);
	if (in_call)
		cross_call(&run, first);
	else
		follow(&run, first);
	while (!run.row && (run.open.count || crossed < run.at_calls.count)) {
		if (run.open.count)
			follow(&run, run.open.at[--run.open.count]);
		else
			cross_call(&run, run.at_calls.at[crossed++]);
	}
	return run.row;
}
