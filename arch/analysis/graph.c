#include "arch/analysis/graph.h"

enum {
	MAX_NODES = 200000,
	MAX_DISPATCHES = 8,
	BLOCK_COST = 20,
};

static struct arena *scratch(struct graph *graph)
{
	return &graph->interpreter.analyzer->scratch;
}

static bool is_inside(const struct graph *graph, uint64_t address)
{
	return span_has(graph->bounds.parts[0], address) || span_has(graph->bounds.parts[1], address);
}

/* Bytes that are no instruction still need a row, for the process that dies of them. */
static bool as_trap(const struct graph *graph, uint64_t address, struct instruction *instruction)
{
	const struct analyzer *analyzer = graph->interpreter.analyzer;
	unsigned size = analyzer_alignment(analyzer, graph->bounds.alternate_mode);
	uint64_t bytes;

	*instruction = (struct instruction){.size = (uint8_t)size, .flow = FLOW_STOP, .padding = true};
	return analyzer->budget && address % size == 0 && memory_uint(analyzer->process, address, size, &bytes);
}

struct node *graph_node(struct graph *graph, uint64_t address)
{
	struct analyzer *analyzer = graph->interpreter.analyzer;
	struct node *node = map_get(&graph->nodes, address);
	struct instruction instruction;

	if (node)
		return analyzer_spend(analyzer) ? node : NULL;
	if (graph->nodes.count == MAX_NODES)
		analyzer->budget = 0;
	if (!analyzer_decode(analyzer, address, graph->bounds.alternate_mode, &instruction) &&
	    !as_trap(graph, address, &instruction))
		return NULL;
	node = arena_new(scratch(graph), struct node);
	node->address = address;
	node->instruction = instruction;
	if (instruction.flow == FLOW_CALL) {
		node->callee = callee_of(analyzer, &instruction);
		node->dead_end = node->callee.kind == CALLEE_NEVER_RETURNS;
	}
	map_put(scratch(graph), &graph->nodes, address, node);
	return node;
}

static void enqueue(struct graph *graph, struct block *block)
{
	if (!block->queued)
		vec_push(scratch(graph), &graph->pass.queue, block);
	block->queued = true;
}

/* One of two ways is impossible. False if neither has a call to blame for it. */
static bool blame(struct graph *graph, struct suspect left, struct suspect right)
{
	struct suspect both[] = {left, right};
	bool any_unknown = false;

	for (size_t i = 0; i < COUNT_OF(both); i++)
		any_unknown |= both[i].call && both[i].call->callee.kind == CALLEE_UNKNOWN;
	for (size_t i = 0; i < COUNT_OF(both); i++) {
		if (both[i].adjacent)
			vec_push(scratch(graph), &graph->pass.culprits, both[i].call);
		else if (both[i].call && (!any_unknown || both[i].call->callee.kind == CALLEE_UNKNOWN))
			vec_push(scratch(graph), &graph->pass.suspects, both[i].call);
	}
	return left.call || right.call;
}

void graph_enter(struct graph *graph, struct node *node, const struct state *state, struct suspect suspect)
{
	struct block *block = node->block;

	if (block && block->first == node) {
		if (state_conflicts(&graph->interpreter, &block->state, state) && blame(graph, block->suspect, suspect))
			return;
		if (state_merge(&block->state, state))
			enqueue(graph, block);
		return;
	}
	/* The block that held the node is now cut short, and must hand its state on. */
	if (block)
		enqueue(graph, block);
	analyzer_charge(graph->interpreter.analyzer, BLOCK_COST);
	node->block = arena_new(scratch(graph), struct block);
	*node->block = (struct block){node, *state, suspect, false};
	vec_push(scratch(graph), &graph->pass.blocks, node->block);
	enqueue(graph, node->block);
}

struct node *graph_advance(struct graph *graph, struct node *node, struct state *state)
{
	const struct instruction *instruction = &node->instruction;
	uint64_t next = node->address + instruction->size;
	bool is_call = instruction->flow == FLOW_CALL;

	if (!falls_through(instruction) || (node->dead_end && !instruction->conditional))
		return NULL;
	state_step(&graph->interpreter, state, instruction, node->address, !instruction->conditional);
	if (is_call && !node->dead_end)
		state_call(&graph->interpreter, state, node->callee, next);
	if ((is_inside(graph, node->address) && !is_inside(graph, next)) || map_get(&graph->literals, next))
		return NULL;
	return graph_node(graph, next);
}

bool graph_return_fits(const struct graph *graph, const struct node *node, const struct state *state)
{
	const struct analyzer *analyzer = graph->interpreter.analyzer;
	struct symbolic sp = state_sp(&graph->interpreter, state);
	int pushed = analyzer->machine->has_link_register ? 0 : analyzer->machine->register_size;

	return state->registers[node->instruction.through].symbol != SYMBOL_STALE &&
	       (sp.symbol != analyzer->machine->sp || sp.offset == pushed);
}

bool graph_is_tail_call(const struct graph *graph, uint64_t target, const struct state *state)
{
	const struct analyzer *analyzer = graph->interpreter.analyzer;
	struct span span;

	/* A jump with the frame in place, or into the middle of something, is to a part that the bounds lack. */
	return !is_inside(graph, target) &&
	       value_equal(state_sp(&graph->interpreter, state), value_of(analyzer->machine->sp)) &&
	       (!analyzer->extent(analyzer->context, target, &span) || span.start == target);
}

static void add_dispatch(struct graph *graph, const struct state *state)
{
	vec_each (dispatch, &graph->pass.dispatches) {
		if (!state_conflicts(&graph->interpreter, &dispatch->state, state)) {
			dispatch->changed |= state_merge(&dispatch->state, state);
			return;
		}
	}
	if (graph->pass.dispatches.count < MAX_DISPATCHES)
		vec_push(scratch(graph), &graph->pass.dispatches, (struct dispatch){.state = *state});
}

static void mark_literal(struct graph *graph, uint64_t address, uint64_t size)
{
	unsigned alignment = analyzer_alignment(graph->interpreter.analyzer, graph->bounds.alternate_mode);

	for (uint64_t offset = 0; offset < size; offset += alignment)
		map_put(scratch(graph), &graph->literals, (address + offset) / alignment * alignment, graph);
}

static void jump(struct graph *graph, uint64_t target, const struct state *state, struct suspect suspect)
{
	struct node *node = graph_is_tail_call(graph, target, state) ? NULL : graph_node(graph, target);

	if (node)
		graph_enter(graph, node, state, suspect);
}

/* Where the entry at `at` of a table among the code leads, or 0 if it cannot be one. */
static uint64_t table_target(const struct graph *graph, uint64_t table, uint64_t at, unsigned size)
{
	const struct analyzer *analyzer = graph->interpreter.analyzer;
	const struct node *code = map_get(&graph->nodes, at);
	uint64_t entry;

	if ((code && code->block) || !memory_uint(analyzer->process, at, size, &entry))
		return 0;
	uint64_t target =
		size < 4 ? table + 2 * entry : table + (uint64_t)sign_extend(entry, 32) - graph->bounds.alternate_mode;
	bool fits =
		target % analyzer_alignment(analyzer, graph->bounds.alternate_mode) == 0 && is_inside(graph, target);
	return fits && (target < table || target > at) ? target : 0;
}

/* Nothing gives a table's size, but it ends before the first code that it or anything else leads to.
 * False if there is none. */
static bool follow_table(struct graph *graph, const struct node *node, const struct state *state)
{
	unsigned size = node->instruction.table_entry_size;
	uint64_t table = (node->address + node->instruction.size + size - 1) / size * size, end = UINT64_MAX,
		 at = table;

	for (; at < end && analyzer_spend(graph->interpreter.analyzer); at += size) {
		uint64_t target = table_target(graph, table, at, size);
		if (!target)
			break;
		if (target > table)
			end = min_u64(end, target);
		mark_literal(graph, at, size);
		jump(graph, target, state, (struct suspect){0});
	}
	return at > table;
}

/* Follows the way on which a jump or a return is taken. */
static void branch(struct graph *graph, const struct node *node, struct state state, struct suspect suspect)
{
	const struct analyzer *analyzer = graph->interpreter.analyzer;
	const struct instruction *instruction = &node->instruction;

	state_step(&graph->interpreter, &state, instruction, node->address, true);
	suspect.adjacent = false;
	if (is_direct_jump(instruction)) {
		jump(graph, analyzer_target(analyzer, instruction), &state, suspect);
		return;
	}
	bool goes_home = value_equal(state.registers[instruction->through], value_of(analyzer->link));
	if (instruction->flow == FLOW_JUMP && !goes_home) {
		if (!instruction->slot && !(instruction->table_entry_size && follow_table(graph, node, &state)))
			add_dispatch(graph, &state);
	} else if (graph_return_fits(graph, node, &state)) {
		graph->pass.returns |= goes_home;
	} else if (!blame(graph, suspect, (struct suspect){0})) {
		graph->pass.refuted = true;
	}
}

/* Collects the signs for and against the entry. */
static void weigh(struct graph *graph, const struct node *node, const struct state *state, struct suspect suspect)
{
	bool calls = node->instruction.flow == FLOW_CALL && node->callee.kind != CALLEE_HELPER;
	bool excused = node->callee.simple && graph->interpreter.analyzer->decoder->call_alignment;

	if (calls && state_call_is_sound(&graph->interpreter, state)) {
		graph->pass.sound_call = true;
	} else if ((calls && !excused) || state_is_above_entry(&graph->interpreter, state)) {
		graph->pass.unsound = true;
		graph->pass.refuted |= graph->bounds.tentative && !suspect.call;
	}
}

static void walk_block(struct graph *graph, struct block *block)
{
	struct state state = block->state;
	struct suspect suspect = block->suspect;

	for (struct node *node = block->first; node;) {
		const struct instruction *instruction = &node->instruction;
		node->block = block;
		node->sp = state_sp(&graph->interpreter, &state);
		graph->pass.dynamic |= node->sp.symbol != graph->interpreter.analyzer->machine->sp;
		mark_literal(graph, instruction->literal, instruction->literal_size);
		if (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_RETURN)
			branch(graph, node, state, suspect);
		weigh(graph, node, &state, suspect);
		if (instruction->flow == FLOW_CALL && node->callee.kind != CALLEE_HELPER) {
			suspect = (struct suspect){node, true};
		} else if (!instruction->padding) {
			suspect.adjacent = false;
		}
		node = graph_advance(graph, node, &state);
		if (node && node->block && node->block->first == node) {
			graph_enter(graph, node, &state, suspect);
			return;
		}
	}
}

void graph_settle(struct graph *graph)
{
	for (size_t i = 0; i < graph->pass.queue.count && !graph->pass.refuted; i++) {
		graph->pass.queue.at[i]->queued = false;
		walk_block(graph, graph->pass.queue.at[i]);
	}
	graph->pass.queue.count = 0;
}
