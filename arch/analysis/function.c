#include "arch/analysis/function.h"

#include "arch/analysis/graph.h"
#include "arch/analysis/rules.h"

enum {
	MAX_PASSES = 12,
	ROW_COST = 20,
};

/* Marks the calls that the pass has blamed as not returning. False if there are none. */
static bool cut_blamed_calls(struct graph *graph)
{
	const struct pass *pass = &graph->pass;

	vec_each (call, &pass->culprits)
		(*call)->dead_end = true;
	/* These may only have been drawn in by a culprit. */
	if (!pass->culprits.count) {
		graph->guessed |= pass->suspects.count > 0;
		vec_each (call, &pass->suspects)
			(*call)->dead_end = true;
	}
	return pass->culprits.count || pass->suspects.count;
}

static void forget_pass(struct graph *graph)
{
	for (size_t i = 0; i < graph->nodes.room; i++)
		if (graph->nodes.entries[i].value)
			((struct node *)graph->nodes.entries[i].value)->block = NULL;
	graph->pass = (struct pass){0};
}

static bool is_proven(const struct graph *graph)
{
	const struct pass *pass = &graph->pass;

	return !pass->unsound && (pass->sound_call || (pass->returns && !graph->guessed));
}

static bool has_dispatch_in_frame(const struct graph *graph)
{
	vec_each (dispatch, &graph->pass.dispatches)
		if (!value_equal(state_sp(&graph->interpreter, &dispatch->state),
				 value_of(graph->interpreter.analyzer->machine->sp)))
			return true;
	return false;
}

/* Finds states that agree on every way through the function. */
static bool solve(struct graph *graph)
{
	struct node *entry = graph_node(graph, graph->bounds.entry);
	struct state state;

	state_begin(&graph->interpreter, &state);
	for (unsigned i = 0; i < MAX_PASSES && entry; i++) {
		forget_pass(graph);
		graph_enter(graph, entry, &state, (struct suspect){0});
		graph_settle(graph);
		if (graph->pass.refuted)
			return false;
		if (cut_blamed_calls(graph))
			continue;
		bool proven_directly = is_proven(graph);
		/* Without a frame, the jump may be a tail call, and the code behind it another function. */
		bool cases_count = has_dispatch_in_frame(graph);
		graph_adopt_orphans(graph);
		graph->proven = is_proven(graph) && (proven_directly || cases_count);
		if (!cut_blamed_calls(graph))
			return !graph->pass.refuted && graph->interpreter.analyzer->budget;
	}
	return false;
}

/* The row that was made last for one purpose, to use again while it stays the same. */
struct last_row {
	struct rules rules;
	const struct row *row;
};

struct tabulation {
	struct graph *graph;
	struct function *function;
	struct last_row by_sp, by_frame;
};

static const struct row *row_by(const struct interpreter *interpreter, const struct state *state, unsigned base,
				struct last_row *last)
{
	struct rules rules;

	if (base == DECODER_OTHER || !rules_from_entry(interpreter, state, base, &rules))
		return NULL;
	if (!last->row || memcmp((const char *)&rules, (const char *)&last->rules, sizeof rules) != 0) {
		memcpy(&last->rules, &rules, sizeof rules);
		analyzer_charge(interpreter->analyzer, ROW_COST);
		last->row = rules_finish(interpreter->analyzer, &rules);
	}
	return last->row;
}

/* Any register that gives the CFA, one that calls preserve if possible. */
static unsigned any_stack_register(const struct analyzer *analyzer, const struct state *state)
{
	unsigned found = DECODER_OTHER;

	for (unsigned number = 0; number < DECODER_LINK; number++)
		if (state->registers[number].symbol == analyzer->machine->sp &&
		    (found == DECODER_OTHER || analyzer->preserved >> number & 1))
			found = number;
	return found;
}

static struct interval interval_at(struct tabulation *tabulation, const struct state *state)
{
	struct interpreter *interpreter = &tabulation->graph->interpreter;
	const struct analyzer *analyzer = interpreter->analyzer;
	unsigned frame = state_frame_register(interpreter, state);
	struct interval interval = {
		.by_sp = row_by(interpreter, state, analyzer->machine->sp, &tabulation->by_sp),
		.by_frame = row_by(interpreter, state, frame, &tabulation->by_frame),
	};

	if (!interval.by_sp && !interval.by_frame)
		interval.by_frame =
			row_by(interpreter, state, any_stack_register(analyzer, state), &tabulation->by_frame);
	/* As compilers choose: the frame pointer where sp may vary, and on x86 wherever it heads a chain. */
	interval.prefer_frame =
		interval.by_frame &&
		(!interval.by_sp ||
		 (analyzer->machine->has_link_register
			  ? tabulation->graph->pass.dynamic
			  : value_equal(state_load(interpreter, state, state->registers[frame]), value_of(frame))));
	return interval;
}

static bool continues(const struct interval *last, const struct interval *next)
{
	return last->span.end == next->span.start && last->by_sp == next->by_sp && last->by_frame == next->by_frame &&
	       last->prefer_frame == next->prefer_frame && last->outlasts_helper == next->outlasts_helper;
}

/* A leaf that calls a helper may keep its return address in a register that any other callee could overwrite. */
static struct interval interval_of(struct tabulation *tabulation, const struct node *node, const struct state *state)
{
	struct interpreter *interpreter = &tabulation->graph->interpreter;
	struct interval interval = interval_at(tabulation, state);

	if (node->instruction.flow != FLOW_CALL || node->callee.kind != CALLEE_HELPER || !interval.by_sp ||
	    row_survives_call(interpreter->analyzer, interval.by_sp))
		return interval;
	struct state kept = *state;
	state_step(interpreter, &kept, &node->instruction, node->address, true);
	state_call(interpreter, &kept, node->callee, node->address + node->instruction.size);
	state_merge(&kept, state);
	struct interval during = interval_at(tabulation, &kept);
	during.outlasts_helper = true;
	return during.by_sp ? during : interval;
}

static void tabulate_block(struct tabulation *tabulation, const struct block *block)
{
	struct function *function = tabulation->function;
	struct state state = block->state;

	for (struct node *node = block->first; node && node->block == block;
	     node = graph_advance(tabulation->graph, node, &state)) {
		struct interval interval = interval_of(tabulation, node, &state);
		interval.span = (struct span){node->address, node->address + node->instruction.size};
		if (function->intervals.count && continues(vec_last(&function->intervals), &interval))
			vec_last(&function->intervals)->span.end = interval.span.end;
		else
			vec_push(tabulation->graph->interpreter.analyzer->process->arena, &function->intervals,
				 interval);
	}
}

static int compare_blocks(const void *left, const void *right)
{
	return compare_u64((*(struct block *const *)left)->first->address,
			   (*(struct block *const *)right)->first->address);
}

static void tabulate(struct graph *graph, struct function *function)
{
	struct tabulation tabulation = {.graph = graph, .function = function};

	vec_sort(&graph->pass.blocks, compare_blocks);
	vec_each (block, &graph->pass.blocks)
		tabulate_block(&tabulation, *block);
	vec_sort(&function->intervals, compare_keys);
	if (!graph->interpreter.analyzer->budget)
		function->intervals.count = 0;
}

const struct function *function_analyze(struct analyzer *analyzer, const struct bounds *bounds)
{
	uint64_t identity[] = {bounds->entry,          bounds->parts[0].end, bounds->parts[1].start,
			       bounds->alternate_mode, bounds->tentative,    bounds->direct_only};
	uint64_t key = map_key(identity, sizeof identity);
	struct function *function = map_get(&analyzer->functions, key);
	struct graph graph = {.interpreter = {.analyzer = analyzer, .alternate_mode = bounds->alternate_mode},
			      .bounds = *bounds};

	if (function && function->bounds.entry == bounds->entry)
		return function;
	function = arena_new(analyzer->process->arena, struct function);
	function->bounds = *bounds;
	if (solve(&graph) && (graph.proven || !bounds->tentative)) {
		function->proven = graph.proven;
		function->has_frame = graph.pass.sound_call;
		function->complete = !graph.guessed && !graph.pass.dispatches.count;
		tabulate(&graph, function);
	}
	map_put(analyzer->process->arena, &analyzer->functions, key, function);
	analyzer_begin(analyzer, analyzer->budget);
	return function;
}

const struct interval *function_interval(const struct function *function, uint64_t address)
{
	size_t below = vec_count_up_to(&function->intervals, address);

	return below && span_has(function->intervals.at[below - 1].span, address) ? &function->intervals.at[below - 1]
										  : NULL;
}
