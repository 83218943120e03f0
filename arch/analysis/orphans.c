/* The cases of a switch and the labels of a computed goto. Tables of them come in too many forms to read, so code that
 * nothing else leads to is tried with the state of each indirect jump, and kept with the one that fits. */
#include "arch/analysis/graph.h"

enum {
	MAX_TRIAL_LENGTH = 300
};

enum verdict {
	VERDICT_NO,
	VERDICT_OPEN,
	VERDICT_YES,
};

static enum verdict judge_meeting(const struct graph *graph, const struct node *node, const struct state *state)
{
	struct symbolic sp = state_sp(&graph->interpreter, state);

	if (value_equal(sp, node->sp) && sp.symbol != SYMBOL_UNKNOWN)
		return VERDICT_YES;
	return sp.symbol == SYMBOL_UNKNOWN || (graph->pass.dynamic &&
					       state_frame_register(&graph->interpreter, state) != DECODER_OTHER)
		       ? VERDICT_OPEN
		       : VERDICT_NO;
}

/* Follows one way from the node until it meets known code or leaves the function. */
static enum verdict try_state(struct graph *graph, struct node *node, struct state state)
{
	const struct analyzer *analyzer = graph->interpreter.analyzer;
	enum verdict so_far = VERDICT_OPEN;
	bool behind_call = false;

	for (unsigned i = 0; i < MAX_TRIAL_LENGTH && node; i++) {
		const struct instruction *instruction = &node->instruction;
		if (node->block) {
			enum verdict verdict = judge_meeting(graph, node, &state);
			return verdict == VERDICT_OPEN || behind_call ? so_far : verdict;
		}
		if (state_is_above_entry(&graph->interpreter, &state))
			return VERDICT_NO;
		if (instruction->flow == FLOW_CALL && node->callee.kind != CALLEE_HELPER &&
		    !state_call_is_sound(&graph->interpreter, &state)) {
			/* Compilers do leave the stack unaligned for callees that they know. */
			if (!analyzer->decoder->call_alignment || node->callee.kind != CALLEE_RETURNS)
				return VERDICT_NO;
			so_far = VERDICT_NO;
		}
		behind_call = instruction->flow == FLOW_CALL || (behind_call && instruction->padding);
		if (falls_through(instruction)) {
			node = graph_advance(graph, node, &state);
			continue;
		}
		state_step(&graph->interpreter, &state, instruction, node->address, true);
		if (instruction->flow == FLOW_RETURN)
			return graph_return_fits(graph, node, &state) ? VERDICT_YES : VERDICT_NO;
		if (!is_direct_jump(instruction))
			break;
		if (graph_is_tail_call(graph, analyzer_target(analyzer, instruction), &state))
			return so_far == VERDICT_NO ? VERDICT_NO : VERDICT_YES;
		node = graph_node(graph, analyzer_target(analyzer, instruction));
	}
	return so_far;
}

/* The only dispatch that fits best, or NULL. */
static struct dispatch *choose_dispatch(struct graph *graph, struct node *node)
{
	struct dispatch *chosen = NULL;
	enum verdict best = VERDICT_NO;

	vec_each (dispatch, &graph->pass.dispatches) {
		enum verdict verdict = try_state(graph, node, dispatch->state);
		if (verdict >= best)
			chosen = verdict > best ? dispatch : NULL;
		if (verdict > best)
			best = verdict;
	}
	return chosen;
}

static bool adopt(struct graph *graph, struct node *node)
{
	struct state entry;

	if (graph->bounds.stubs) {
		state_begin(&graph->interpreter, &entry);
		graph_enter(graph, node, &entry, (struct suspect){0});
	} else {
		struct dispatch *dispatch = choose_dispatch(graph, node);
		if (!dispatch)
			return false;
		vec_push(&graph->interpreter.analyzer->scratch, &dispatch->targets, node);
		graph_enter(graph, node, &dispatch->state, (struct suspect){0});
	}
	graph_settle(graph);
	return true;
}

static bool adopt_in(struct graph *graph, struct span span)
{
	struct analyzer *analyzer = graph->interpreter.analyzer;
	bool any = false, at_start = true;

	for (uint64_t address = span.start; span_has(span, address) && analyzer_spend(analyzer);) {
		struct node *node = map_get(&graph->literals, address) ? NULL : graph_node(graph, address);
		if (!node) {
			address += analyzer_alignment(analyzer, graph->bounds.alternate_mode);
			at_start = true;
			continue;
		}
		if (!node->block && at_start && !node->instruction.padding)
			any |= adopt(graph, node);
		at_start = node->block || node->dead_end || !falls_through(&node->instruction) ||
			   (at_start && node->instruction.padding);
		address += node->instruction.size;
	}
	return any;
}

/* The code that a dispatch leads to can lead back to it with less known. */
static bool refresh_targets(struct graph *graph)
{
	bool any = false;

	vec_each (dispatch, &graph->pass.dispatches) {
		if (!dispatch->changed)
			continue;
		dispatch->changed = false;
		any = true;
		vec_each (target, &dispatch->targets)
			graph_enter(graph, *target, &dispatch->state, (struct suspect){0});
	}
	graph_settle(graph);
	return any;
}

void graph_adopt_orphans(struct graph *graph)
{
	const struct bounds *bounds = &graph->bounds;
	bool progress = (graph->pass.dispatches.count && !bounds->direct_only) || bounds->stubs;

	while (progress && !graph->pass.refuted) {
		progress = adopt_in(graph, (struct span){bounds->entry, bounds->parts[0].end});
		progress |= adopt_in(graph, (struct span){bounds->parts[0].start, bounds->entry});
		progress |= adopt_in(graph, bounds->parts[1]);
		progress |= refresh_targets(graph);
	}
}
