#include "unwind/tail_exits.h"

#include "symbolize/symbols.h"

/* Of one function, which can lead anywhere if it has more. */
enum {
	MAX_EXITS = 64,
	MAX_RANGES = 64,
	MAX_CODE_SIZE = 64 << 10,
};

bool tail_function_holds(const struct tail_function *function, uint64_t address)
{
	vec_each (range, &function->calls.ranges)
		if (address >= range->start && address < range->end)
			return true;
	return false;
}

bool tail_is_alternate(struct process *process, uint64_t address)
{
	struct module *module = process->machine->mode_bit ? module_at(process, address) : NULL;
	const struct code_symbol *symbol = module ? symbols_at(process, module, address) : NULL;

	return symbol && symbol->alternate_mode;
}

static void note_jump(struct tail_exits *exits, struct tail_function *function, uint64_t address,
		      const struct instruction *jump)
{
	vec_each (exit, &function->exits) {
		if (exit->site.pc == (exit->site.exact_pc ? address : address + jump->size)) {
			exit->target = code_target(exits->code, jump);
			return;
		}
	}
	/* An indirect jump that is not listed is a switch, if the compiler can be believed. */
	if (jump->indirect ? !function->calls.is_reliable && !jump->table_entry_size
			   : !tail_function_holds(function, jump->target & exits->process->code_mask))
		function->has_unlisted = true;
}

static void read_jumps(struct tail_exits *exits, struct tail_function *function, struct function_range range)
{
	bool alternate_mode = tail_is_alternate(exits->process, range.start);
	struct instruction instruction;

	for (uint64_t address = range.start; address < range.end && !function->has_unlisted;
	     address += instruction.size) {
		/* The exits that lie behind data among the code keep their unknown targets. */
		if (!code_decode(exits->code, address, alternate_mode, &instruction)) {
			function->has_unlisted = !function->calls.is_reliable;
			return;
		}
		if (instruction.flow == FLOW_JUMP)
			note_jump(exits, function, address, &instruction);
	}
}

static void find_exits(struct tail_exits *exits, struct tail_function *function)
{
	const struct function_calls *calls = &function->calls;
	uint64_t size = 0;

	if (calls->promises_all && calls->is_reliable && !calls->tail_calls.count)
		return;
	vec_each (range, &calls->ranges)
		size += min_u64(range->end - range->start, UINT32_MAX);
	function->has_unlisted = !calls->promises_all || calls->tail_calls.count > MAX_EXITS ||
				 calls->ranges.count > MAX_RANGES || size > MAX_CODE_SIZE;
	if (function->has_unlisted)
		return;
	vec_each (site, &calls->tail_calls)
		vec_push(exits->process->arena, &function->exits, (struct tail_exit){*site, 0});
	vec_each (range, &calls->ranges)
		read_jumps(exits, function, *range);
}

const struct tail_function *tail_exits_of(struct tail_exits *exits, uint64_t address)
{
	struct arena *arena = exits->process->arena;
	struct tail_function *function = map_get(&exits->functions, address), *known;

	if (function)
		return function;
	function = arena_new(arena, struct tail_function);
	if (!call_sites_read(exits->process, address, &function->calls)) {
		function->has_unlisted = true;
	} else if ((known = map_get(&exits->functions, function->calls.ranges.at->start))) {
		function = known;
	} else {
		find_exits(exits, function);
		map_put(arena, &exits->functions, function->calls.ranges.at->start, function);
	}
	map_put(arena, &exits->functions, address, function);
	return function;
}
