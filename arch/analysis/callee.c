#include "arch/analysis/callee.h"

enum {
	MAX_DEPTH = 3,
	MAX_SCANNED = 2000, /* instructions of one callee */
	MAX_PADDING = 16,
	SETTLED = UINT8_MAX, /* as a depth: a deeper look would change nothing */
};

/* A search for a way from a function's entry to a return. */
struct scan {
	struct analyzer *analyzer;
	bool alternate_mode;
	struct map seen;
	VEC(uint64_t) open;  /* addresses to go on from */
	VEC(uint64_t) calls; /* not crossed yet: ways without a call are tried first */
	bool in_doubt;       /* some way could not be followed */
	bool crossed;        /* a call was */
	struct callee result;
};

static struct callee look_at(struct analyzer *analyzer, const struct instruction *call, unsigned depth);

static bool has_effect(const struct instruction *instruction, enum effect_kind kind, uint64_t registers)
{
	for (unsigned i = 0; i < instruction->effect_count; i++)
		if (instruction->effects[i].kind == kind && instruction->effects[i].mask & registers)
			return true;
	return false;
}

static bool is_helper(struct analyzer *analyzer, uint64_t address, bool alternate_mode)
{
	struct instruction instruction;
	bool saves = false, restores = false; /* one that does both is an ordinary function */

	for (unsigned i = 0; i < MAX_HELPER_LENGTH; i++) {
		if (!analyzer_decode(analyzer, address, alternate_mode, &instruction) || instruction.conditional)
			return false;
		saves |= has_effect(&instruction, EFFECT_STORE, analyzer->preserved);
		restores |= has_effect(&instruction, EFFECT_LOAD, analyzer->preserved);
		if (is_direct_jump(&instruction))
			address = analyzer_target(analyzer, &instruction);
		else if (instruction.flow == FLOW_NEXT)
			address += instruction.size;
		else
			return instruction.flow == FLOW_RETURN && !(saves && restores);
	}
	return false;
}

/* Follows the code up to a call or the end of a way. */
static void follow(struct scan *scan, uint64_t address)
{
	struct analyzer *analyzer = scan->analyzer;
	struct instruction instruction;

	for (; !map_get(&scan->seen, address); address += instruction.size) {
		if (scan->seen.count >= MAX_SCANNED ||
		    !analyzer_skim(analyzer, address, scan->alternate_mode, &instruction)) {
			scan->in_doubt = true;
			return;
		}
		map_put(&analyzer->scratch, &scan->seen, address, scan);
		if (instruction.flow == FLOW_RETURN) {
			scan->result.kind = CALLEE_RETURNS;
			scan->result.pops = instruction.pops;
			return;
		}
		if (instruction.flow == FLOW_CALL && !instruction.conditional) {
			vec_push(&analyzer->scratch, &scan->calls, address);
			return;
		}
		if (is_direct_jump(&instruction))
			vec_push(&analyzer->scratch, &scan->open, analyzer_target(analyzer, &instruction));
		else if (instruction.flow == FLOW_JUMP)
			scan->in_doubt = true;
		if (!falls_through(&instruction))
			return;
	}
}

/* A compiler ends a function with a call only if that does not return. */
static bool ends_function(struct scan *scan, uint64_t call, uint64_t next)
{
	struct analyzer *analyzer = scan->analyzer;
	struct instruction instruction;
	struct span span;

	if (!analyzer->extent(analyzer->context, call, &span))
		return false;
	for (unsigned i = 0; i < MAX_PADDING && next < span.end; i++, next += instruction.size) {
		if (!analyzer_skim(analyzer, next, scan->alternate_mode, &instruction))
			return analyzer->budget > 0;
		if (!instruction.padding)
			return false;
	}
	return next >= span.end;
}

static void cross(struct scan *scan, uint64_t address, unsigned depth)
{
	struct instruction call;

	scan->crossed = true;
	if (!analyzer_skim(scan->analyzer, address, scan->alternate_mode, &call))
		scan->in_doubt = true;
	else if (!ends_function(scan, address, address + call.size) &&
		 (!depth || look_at(scan->analyzer, &call, depth - 1).kind != CALLEE_NEVER_RETURNS))
		follow(scan, address + call.size);
}

/* A function may return only from the handler of an exception, which no branch leads to. */
static bool has_any_return(struct scan *scan, uint64_t entry)
{
	struct analyzer *analyzer = scan->analyzer;
	struct instruction instruction;
	struct span span;

	if (!analyzer->extent(analyzer->context, entry, &span))
		return false;
	for (unsigned i = 0; i < MAX_SCANNED && entry < span.end; i++, entry += instruction.size) {
		if (!analyzer_skim(analyzer, entry, scan->alternate_mode, &instruction))
			break;
		if (instruction.flow == FLOW_RETURN)
			return true;
	}
	return false;
}

static struct callee scan_function(struct analyzer *analyzer, struct destination destination, unsigned depth)
{
	uint64_t entry = destination.address & ~(uint64_t)analyzer->machine->mode_bit;
	struct scan scan = {.analyzer = analyzer, .alternate_mode = entry != destination.address};

	follow(&scan, entry);
	while (scan.result.kind != CALLEE_RETURNS && (scan.open.count || scan.calls.count)) {
		if (scan.open.count)
			follow(&scan, scan.open.at[--scan.open.count]);
		else
			cross(&scan, scan.calls.at[--scan.calls.count], depth);
	}
	if (scan.result.kind != CALLEE_RETURNS && !scan.in_doubt && !has_any_return(&scan, entry))
		scan.result.kind = CALLEE_NEVER_RETURNS;
	else if (!scan.crossed && !destination.linked && is_helper(analyzer, entry, scan.alternate_mode))
		scan.result.kind = CALLEE_HELPER;
	scan.result.depth = scan.crossed && scan.result.kind != CALLEE_NEVER_RETURNS ? (uint8_t)depth : SETTLED;
	scan.result.simple = is_known_to_return(scan.result) && !scan.crossed && !destination.linked;
	scan.result.address = destination.address;
	arena_release(&analyzer->scratch, scan.seen.entries);
	return scan.result;
}

static struct callee look_at(struct analyzer *analyzer, const struct instruction *call, unsigned depth)
{
	uint64_t key = call->indirect ? call->slot : call->target;
	struct callee *callee = map_get(&analyzer->callees, key);

	if (callee && callee->depth >= depth)
		return *callee;
	if (!callee) {
		callee = arena_new(analyzer->process->arena, struct callee);
		map_put(analyzer->process->arena, &analyzer->callees, key, callee);
	}
	/* This is also what a recursive call sees. */
	callee->depth = SETTLED;
	struct destination destination = analyzer->resolve(analyzer->context, call);
	if (destination.never_returns)
		callee->kind = CALLEE_NEVER_RETURNS;
	else if (destination.address)
		*callee = scan_function(analyzer, destination, depth);
	if (!analyzer->budget)
		*callee = (struct callee){0};
	return *callee;
}

struct callee callee_of(struct analyzer *analyzer, const struct instruction *call)
{
	return look_at(analyzer, call, MAX_DEPTH);
}
