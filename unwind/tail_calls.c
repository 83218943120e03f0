#include "unwind/tail_calls.h"

#include "symbolize/symbols.h"
#include "unwind/code.h"
#include "unwind/code_state.h"
#include "unwind/tail_exits.h"
#include "unwind/walker.h"

/* Of one search. A function beyond these counts as one that can lead anywhere. */
enum {
	MAX_FUNCTIONS = 32,
	MAX_LINKS = 256,
	GOAL = MAX_FUNCTIONS,
};

/* A tail call between two functions of a graph. One that can lead anywhere can lead to the goal. */
struct link {
	uint8_t from, to;
	const struct tail_exit *exit; /* NULL for those that are not listed */
};

/* Where tail calls can lead from the first function, up to the one that holds `goal`. */
struct graph {
	uint64_t goal;
	uint8_t function_count;
	unsigned link_count;
	const struct tail_function *functions[MAX_FUNCTIONS];
	struct link links[MAX_LINKS + MAX_FUNCTIONS];
};

/* A way through a graph, from the goal back. */
struct way {
	uint32_t seen; /* a bit for each function */
	unsigned count;
	const struct link *links[MAX_FUNCTIONS];
};

/* The frames between a call and one callee, innermost first. */
struct chain {
	VEC(struct frame) frames;
};

struct call {
	uint64_t target;    /* 0 if not known */
	struct span called; /* the function there, once a callee has been in it; without a target, anywhere */
	struct map chains;  /* for other callees, by their lookup address */
};

struct tail_calls {
	struct process *process;
	struct tail_exits exits;
	struct map calls; /* by return address */
};

struct tail_calls *tail_calls_open(struct walker *walker)
{
	struct tail_calls *tail_calls = arena_new(walker->process->arena, struct tail_calls);

	*tail_calls = (struct tail_calls){.process = walker->process,
					  .exits = {.process = walker->process, .code = walker->code}};
	return tail_calls;
}

/* Tells without DWARF, which is dear to open. */
static bool is_in_same_function(struct tail_calls *tail_calls, uint64_t target, uint64_t address)
{
	struct span span;

	return code_extent(tail_calls->exits.code, address, &span) && span_has(span, target);
}

static uint8_t node_of(struct tail_calls *tail_calls, struct graph *graph, uint64_t target)
{
	if (!target || is_in_same_function(tail_calls, target, graph->goal))
		return GOAL;
	const struct tail_function *function = tail_exits_of(&tail_calls->exits, target);
	if (tail_function_holds(function, graph->goal))
		return GOAL;
	for (uint8_t i = 0; i < graph->function_count; i++)
		if (graph->functions[i] == function)
			return i;
	if (graph->function_count == MAX_FUNCTIONS)
		return GOAL;
	graph->functions[graph->function_count] = function;
	return graph->function_count++;
}

static void add_links(struct tail_calls *tail_calls, struct graph *graph)
{
	for (uint8_t from = 0; from < graph->function_count; from++) {
		const struct tail_function *function = graph->functions[from];
		if (function->has_unlisted || graph->link_count + function->exits.count > MAX_LINKS) {
			graph->links[graph->link_count++] = (struct link){from, GOAL, NULL};
			continue;
		}
		vec_each (exit, &function->exits)
			graph->links[graph->link_count++] =
				(struct link){from, node_of(tail_calls, graph, exit->target), exit};
	}
}

static bool find_way(const struct graph *graph, unsigned from, const struct link *barred, struct way *way)
{
	if (from == GOAL)
		return true;
	if (way->seen >> from & 1)
		return false;
	way->seen |= 1u << from;
	for (const struct link *link = graph->links; link < graph->links + graph->link_count; link++) {
		if (link->from == from && link != barred && find_way(graph, link->to, barred, way)) {
			way->links[way->count++] = link;
			return true;
		}
	}
	return false;
}

/* A PLT stub and the dynamic linker's resolver run before the function that was called, not after it. Without a name,
 * code might be either. */
static bool may_precede_target(struct process *process, uint64_t address)
{
	struct module *module = module_at(process, address);
	struct code_symbol symbol;

	if (!module || !memory_is_code(process, address))
		return false;
	symbols_cover(process, module, &address, 1, &symbol);
	return !symbol.name || code_stub_section(process, address) || strncmp(symbol.name, "_dl_runtime_", 12) == 0;
}

/* A tail call was made for certain if no way to the callee goes round it. */
static void find_chain(struct tail_calls *tail_calls, uint64_t target, uint64_t callee, struct chain *chain)
{
	struct graph graph;
	struct way way = {0};

	graph.goal = callee;
	graph.function_count = 0;
	graph.link_count = 0;
	if (node_of(tail_calls, &graph, target) == GOAL)
		return;
	add_links(tail_calls, &graph);
	if (!find_way(&graph, 0, NULL, &way))
		return;
	for (unsigned i = 0; i < way.count; i++) {
		const struct tail_exit *exit = way.links[i]->exit;
		if (exit && !find_way(&graph, 0, way.links[i], &(struct way){0}))
			vec_push(tail_calls->process->arena, &chain->frames,
				 (struct frame){.pc = exit->site.pc,
						.exact_pc = exit->site.exact_pc,
						.method = METHOD_TAIL_CALL});
	}
	const struct tail_exit *last = way.links[0]->exit;
	bool ends_at_callee = last && last->target && is_in_same_function(tail_calls, last->target, callee);
	if (chain->frames.count && !ends_at_callee && may_precede_target(tail_calls->process, callee))
		chain->frames.count = 0;
}

static struct call *call_before(struct tail_calls *tail_calls, uint64_t pc)
{
	struct process *process = tail_calls->process;
	struct call *call = map_get(&tail_calls->calls, pc);
	struct call_site site;

	if (!call) {
		call = arena_new(process->arena, struct call);
		if (code_call_before(tail_calls->exits.code, pc, tail_is_alternate(process, pc - 1), &site))
			call->target = site.target;
		if (!call->target)
			call->called.end = UINT64_MAX;
		map_put(process->arena, &tail_calls->calls, pc, call);
	}
	return call;
}

/* Whether the frame stands at a call, and the one before it is all that is left of that call on the stack.
 * A frame pointer or a scan can pass over frames. */
static bool is_sure_caller(const struct frame *frame)
{
	return !frame->exact_pc && !frame->after_gap && frame->method != METHOD_FRAME_POINTER &&
	       frame->method != METHOD_SCAN;
}

static const struct chain *chain_behind(struct tail_calls *tail_calls, const struct frame *callee)
{
	static const struct chain none;
	struct call *call = is_sure_caller(&callee[1]) ? call_before(tail_calls, callee[1].pc) : NULL;
	uint64_t address = frame_lookup_address(callee);

	if (!call || span_has(call->called, address))
		return &none;
	struct chain *chain = map_get(&call->chains, address);
	struct span function;
	if (chain)
		return chain;
	if (code_extent(tail_calls->exits.code, address, &function) && span_has(function, call->target)) {
		call->called = function;
		return &none;
	}
	chain = arena_new(tail_calls->process->arena, struct chain);
	find_chain(tail_calls, call->target, address, chain);
	map_put(tail_calls->process->arena, &call->chains, address, chain);
	return chain;
}

void tail_calls_insert(struct tail_calls *tail_calls, struct stack *stack)
{
	size_t count = stack->frames.count, added = 0;

	for (size_t i = 0; i + 1 < count; i++)
		added += chain_behind(tail_calls, &stack->frames.at[i])->frames.count;
	if (!added)
		return;
	if (count + added > stack->frames.room) {
		stack->frames.room = count + added;
		stack->frames.at =
			arena_resize(tail_calls->process->arena, stack->frames.at, count + added, sizeof(struct frame));
	}
	stack->frames.count += added;
	/* From the outermost on, each frame moves past those that come before it. */
	for (struct frame *caller = stack->frames.at + count - 1; added; caller--) {
		const struct chain *chain = chain_behind(tail_calls, caller - 1);
		caller[added] = *caller;
		added -= chain->frames.count;
		for (size_t i = 0; i < chain->frames.count; i++)
			caller[added + i] = chain->frames.at[i];
	}
}

static uint64_t target_of(struct tail_calls *tail_calls, const struct frame *caller, uint64_t indirect_target)
{
	uint64_t target = 0;

	if (caller->method == METHOD_TAIL_CALL) {
		vec_each (exit, &tail_exits_of(&tail_calls->exits, frame_lookup_address(caller))->exits)
			if (exit->site.pc == caller->pc)
				target = exit->target;
	} else if (is_sure_caller(caller)) {
		target = call_before(tail_calls, caller->pc)->target;
	} else {
		return 0;
	}
	return target ? target : indirect_target & tail_calls->process->code_mask;
}

bool tail_calls_is_direct(struct tail_calls *tail_calls, const struct frame *callee, uint64_t target)
{
	struct graph graph;

	graph.goal = frame_lookup_address(callee);
	graph.functions[0] = tail_exits_of(&tail_calls->exits, graph.goal);
	graph.function_count = 1;
	graph.link_count = 0;
	if (!tail_function_holds(graph.functions[0], target_of(tail_calls, &callee[1], target)))
		return false;
	add_links(tail_calls, &graph);
	return !find_way(&graph, 0, NULL, &(struct way){0});
}
