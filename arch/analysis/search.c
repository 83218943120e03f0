#include "arch/analysis/search.h"

#include "arch/analysis/callee.h"
#include "process/memory.h"

enum {
	NEAR = 16 << 10, /* how far a function's code is expected to reach, to either side */
	FAR = 512 << 10, /* and how far away its callers and its other part are looked for */
	MAX_CANDIDATES = 1000,
	MAX_SOURCES = 8,
};

struct edge {
	uint64_t to, from;
};

/* What a pass over a stretch of code from one end to the other shows. Each array is sorted. */
struct sweep {
	struct span span;
	VEC(struct edge) starts; /* of code that may begin a function; `from` is the call before it, if any */
	VEC(struct edge) calls, jumps, choices; /* the last are the conditional ones among the jumps */
};

struct search {
	struct analyzer *analyzer;
	uint64_t address;
	bool alternate_mode;
	struct span gap;
	const struct sweep *sweep;
};

static void run_sweep(struct analyzer *analyzer, bool alternate_mode, struct sweep *sweep)
{
	struct arena *arena = analyzer->process->arena;
	unsigned alignment = analyzer_alignment(analyzer, alternate_mode);
	struct map literals = {0};
	struct instruction instruction;
	bool at_start = true;
	uint64_t call = 0;

	for (uint64_t at = sweep->span.start; span_has(sweep->span, at) && analyzer->budget; at += instruction.size) {
		if (map_get(&literals, at) || !analyzer_skim(analyzer, at, alternate_mode, &instruction)) {
			instruction.size = (uint8_t)(alignment - at % alignment);
			at_start = true;
			call = 0;
			continue;
		}
		if (instruction.padding) {
			at_start |= analyzer->machine->has_link_register;
			continue;
		}
		if (at_start)
			vec_push(arena, &sweep->starts, (struct edge){at, call});
		for (unsigned offset = 0; offset < instruction.literal_size; offset += alignment)
			map_put(&analyzer->scratch, &literals, instruction.literal + offset, sweep);
		struct edge edge = {analyzer_target(analyzer, &instruction), at};
		call = instruction.flow == FLOW_CALL ? at : 0;
		if (call && !instruction.indirect)
			vec_push(arena, &sweep->calls, edge);
		else if (is_direct_jump(&instruction))
			vec_push(arena, &sweep->jumps, edge);
		if (is_direct_jump(&instruction) && instruction.conditional)
			vec_push(arena, &sweep->choices, edge);
		at_start = call || !falls_through(&instruction);
	}
	vec_sort_by_key(arena, &sweep->calls);
	vec_sort_by_key(arena, &sweep->jumps);
	vec_sort_by_key(arena, &sweep->choices);
}

/* At least `reach` bytes to either side of the address. Neighbouring addresses get the same stretch. */
static struct span around(uint64_t address, uint64_t reach, struct span limits)
{
	uint64_t middle = address / reach * reach;

	return (struct span){max_u64(middle - min_u64(middle, reach), limits.start),
			     limits.end - middle > 2 * reach ? middle + 2 * reach : limits.end};
}

static const struct sweep *sweep_of(struct analyzer *analyzer, struct span span, bool alternate_mode)
{
	uint64_t identity[] = {span.start, span.end, alternate_mode};
	uint64_t key = map_key(identity, sizeof identity);
	struct sweep *sweep = map_get(&analyzer->sweeps, key);

	if (!sweep) {
		sweep = arena_new(analyzer->process->arena, struct sweep);
		sweep->span = span;
		run_sweep(analyzer, alternate_mode, sweep);
		map_put(analyzer->process->arena, &analyzer->sweeps, key, sweep);
	}
	return sweep;
}

#define has_edge_to(edges, address) (vec_count_up_to(edges, address) > vec_count_up_to(edges, (address)-1))

static bool can_be_entry(const struct search *search, const struct edge *start)
{
	struct instruction call;

	if (has_edge_to(&search->sweep->calls, start->to))
		return true;
	if (has_edge_to(&search->sweep->choices, start->to))
		return false;
	/* No code in mid-function passes for an entry where that takes a save of the link register. */
	if (!start->from || search->analyzer->machine->has_link_register)
		return true;
	return analyzer_skim(search->analyzer, start->from, search->alternate_mode, &call) &&
	       (start->from + call.size < start->to || !is_known_to_return(callee_of(search->analyzer, &call)));
}

static const struct function *analyze_from(const struct search *search, uint64_t entry, uint64_t end, bool direct_only)
{
	struct bounds bounds = {
		.entry = entry,
		.parts = {{entry, end}},
		.alternate_mode = search->alternate_mode,
		.tentative = !has_edge_to(&search->sweep->calls, entry),
		.direct_only = direct_only,
	};

	return function_analyze(search->analyzer, &bounds);
}

/* The function at `inside` ends where another is seen to begin. */
static uint64_t likely_end(const struct search *search, uint64_t inside)
{
	const struct sweep *sweep = search->sweep;
	size_t called = vec_count_up_to(&sweep->calls, inside), first = vec_count_up_to(&sweep->starts, inside);
	uint64_t end = around(inside, NEAR, span_has(search->gap, inside) ? search->gap : sweep->span).end;

	if (called < sweep->calls.count)
		end = min_u64(end, sweep->calls.at[called].to);
	for (size_t i = first; i < sweep->starts.count && i < first + MAX_CANDIDATES; i++) {
		const struct edge *start = &sweep->starts.at[i];
		if (start->to >= end)
			break;
		if (can_be_entry(search, start) && analyze_from(search, start->to, end, true)->proven)
			return start->to;
	}
	return end;
}

/* Tries the entries that the function at `inside` may have, the nearest first. */
static const struct interval *try_entries(const struct search *search, uint64_t inside)
{
	const struct sweep *sweep = search->sweep;
	size_t index = vec_count_up_to(&sweep->starts, inside);
	uint64_t end = likely_end(search, inside);
	bool passed_entry = false;

	for (unsigned tried = 0; index-- > 0 && tried < MAX_CANDIDATES && search->analyzer->budget;) {
		const struct edge *start = &sweep->starts.at[index];
		bool called = has_edge_to(&sweep->calls, start->to);
		if (start->to < search->gap.start && inside >= search->gap.start)
			break;
		if (!can_be_entry(search, start))
			continue;
		tried++;
		const struct function *function = analyze_from(search, start->to, end, passed_entry);
		const struct interval *interval = function_interval(function, search->address);
		if (interval_has_row(interval))
			return interval;
		if (called)
			break;
		passed_entry |= function->has_frame;
	}
	return NULL;
}

/* A cold part belongs to the function that jumps to it. */
static const struct interval *try_sources(const struct search *search)
{
	const struct sweep *sweep = search->sweep;
	size_t index = vec_count_up_to(&sweep->jumps, search->address);

	for (unsigned tried = 0; index-- > 0 && tried < MAX_SOURCES; tried++) {
		const struct interval *interval = try_entries(search, sweep->jumps.at[index].from);
		if (interval)
			return interval;
	}
	return NULL;
}

const struct interval *search_interval(struct analyzer *analyzer, uint64_t address, bool alternate_mode,
				       struct span gap, struct span text)
{
	/* Where the file is missing, a sweep would try a megabyte of addresses one by one. */
	if (!memory_uint(analyzer->process, address, 1, &(uint64_t){0}))
		return NULL;
	struct search search = {analyzer, address, alternate_mode, gap,
				sweep_of(analyzer, around(address, NEAR, gap), alternate_mode)};
	const struct interval *interval = try_entries(&search, address);

	if (interval)
		return interval;
	search.sweep = sweep_of(analyzer, around(address, FAR, text), alternate_mode);
	interval = try_entries(&search, address);
	return interval ? interval : try_sources(&search);
}
