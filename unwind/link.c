#include "unwind/link.h"

#include "unwind/code.h"

enum {
	MAX_VISITED_FUNCTIONS = 256, /* for one question */
	MAX_FUNCTION_SIZE = 64 << 10,
	MAX_STUB_SIZE = 32,
};

struct destination {
	uint64_t address;
	bool alternate_mode;
};

/* Where a function's calls and outward jumps lead. */
struct exits {
	VEC(struct destination) known;
	bool unknown; /* some lead nobody knows where */
};

/* Returns true if the call alone answers the question, and otherwise sets its destination. */
static bool settled_by_call(struct walker *walker, const struct cursor *caller, struct destination *destination,
			    enum link *link)
{
	struct call_site call;

	*link = caller->recipe->behind_call ? LINK_POSSIBLE : LINK_REFUTED;
	if (caller->registers.interrupted)
		*link = LINK_PROVEN;
	else if (caller->recipe->trampoline)
		*link = LINK_POSSIBLE;
	else if (code_call_before(walker->code, caller->registers.pc, caller->registers.alternate_mode, &call) &&
		 call.target) {
		*destination = (struct destination){call.target, call.alternate_mode};
		return false;
	}
	return true;
}

static bool is_in_called_stub(struct walker *walker, const struct cursor *callee, const struct cursor *caller)
{
	struct call_site call;

	return callee->registers.interrupted &&
	       code_call_before(walker->code, caller->registers.pc, caller->registers.alternate_mode, &call) &&
	       call.stub && callee->registers.pc - call.stub < MAX_STUB_SIZE;
}

enum link link_direct(struct walker *walker, const struct cursor *callee, const struct cursor *caller)
{
	uint64_t address = registers_lookup_address(&callee->registers);
	struct destination target;
	enum link link;

	if (settled_by_call(walker, caller, &target, &link))
		return link;
	if (target.address == address || is_in_called_stub(walker, callee, caller))
		return LINK_PROVEN;
	enum code_reach reach = code_reaches(walker->code, target.address, target.alternate_mode, address);
	return reach == REACH_YES ? LINK_PROVEN : reach == REACH_NO ? LINK_REFUTED : LINK_POSSIBLE;
}

/* A function that has no frame yet has its return address on top of the stack, where a call leaves sp. */
static bool has_other_return_on_top(struct walker *walker, const struct cursor *callee, const struct cursor *caller)
{
	const struct decoder *decoder = walker->arch->decoder;
	struct process *process = walker->process;
	uint64_t word;

	return decoder && decoder->call_alignment && callee->registers.interrupted &&
	       (callee->floor + process->machine->register_size) % decoder->call_alignment == 0 &&
	       memory_word(process, callee->floor, &word) && word != caller->registers.pc && module_at(process, word) &&
	       memory_is_code(process, word - 1);
}

bool link_shows_gap(struct walker *walker, const struct cursor *callee, const struct cursor *caller)
{
	uint64_t address = registers_lookup_address(&callee->registers);
	const struct module *module = module_at(walker->process, address);
	struct destination target;
	enum link link;

	if (!module || module->image)
		return false;
	if (has_other_return_on_top(walker, callee, caller))
		return true;
	return !settled_by_call(walker, caller, &target, &link) && !is_in_called_stub(walker, callee, caller) &&
	       (target.address > address || module_at(walker->process, target.address) != module);
}

static void sweep(struct walker *walker, const struct code_function *function, bool alternate_mode, struct exits *exits)
{
	struct instruction instruction;

	for (uint64_t address = function->start; address < function->end; address += instruction.size) {
		if (!walker_spend(walker) || !code_decode(walker->code, address, alternate_mode, &instruction)) {
			exits->unknown = true;
			return;
		}
		if (instruction.flow != FLOW_CALL && instruction.flow != FLOW_JUMP)
			continue;
		uint64_t target = code_target(walker->code, &instruction);
		bool mode = instruction.indirect ? alternate_mode : instruction.target & walker->arch->machine.mode_bit;
		if (!target)
			exits->unknown = true;
		else if (target < function->start || target >= function->end)
			vec_push(walker->process->arena, &exits->known, (struct destination){target, mode});
	}
}

static const struct exits *exits_of(struct walker *walker, const struct code_function *function, bool alternate_mode)
{
	struct exits *exits = map_get(&walker->exits, function->start);

	if (exits)
		return exits;
	exits = arena_new(walker->process->arena, struct exits);
	if (function->end - function->start <= MAX_FUNCTION_SIZE)
		sweep(walker, function, alternate_mode, exits);
	else
		exits->unknown = true;
	map_put(walker->process->arena, &walker->exits, function->start, exits);
	return exits;
}

struct search {
	struct destination queue[MAX_VISITED_FUNCTIONS];
	size_t count;
	bool unknown;
};

static void enqueue(struct search *search, struct destination destination)
{
	for (size_t i = 0; i < search->count; i++)
		if (search->queue[i].address == destination.address)
			return;
	if (search->count < MAX_VISITED_FUNCTIONS)
		search->queue[search->count++] = destination;
	else
		search->unknown = true;
}

enum link link_across_gap(struct walker *walker, const struct cursor *callee, const struct cursor *caller)
{
	struct search search = {.count = 1};
	struct code_function goal, function;
	enum link link;

	if (settled_by_call(walker, caller, &search.queue[0], &link))
		return link;
	if (!callee->recipe->is_code ||
	    !code_function_at(walker->code, registers_lookup_address(&callee->registers), &goal))
		return LINK_POSSIBLE;
	for (size_t i = 0; i < search.count; i++) {
		if (!walker_spend(walker) || !code_function_at(walker->code, search.queue[i].address, &function)) {
			search.unknown = true;
			continue;
		}
		if (function.entry == goal.entry)
			return LINK_PROVEN;
		const struct exits *exits = exits_of(walker, &function, search.queue[i].alternate_mode);
		search.unknown |= exits->unknown;
		vec_each (destination, &exits->known)
			enqueue(&search, *destination);
	}
	return search.unknown ? LINK_POSSIBLE : LINK_REFUTED;
}
