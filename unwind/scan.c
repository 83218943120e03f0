#include "unwind/scan.h"

#include "symbolize/symbols.h"
#include "unwind/chain.h"
#include "unwind/code.h"
#include "unwind/link.h"
#include "unwind/outermost.h"

enum {
	MAX_DISTANCE = 16 << 20, /* from sp to the return address */
	/* With a link register, the callee may save it anywhere in its frame, or in its caller's save area. */
	MAX_SP_BELOW_SLOT = 112,
	MAX_SP_ABOVE_SLOT = 4096,
	/* The C library calls main and a thread's function through a pointer, from within this many outermost frames.
	 */
	START_UP_FRAMES = 3,
	MAX_FRAMES_AT_ONE_SP = 4,
	MAX_START_UP_SIZE = 256 << 10, /* above those frames: the environment, or a thread's TLS */
};

/* The frames in the gap saved the caller's registers somewhere. Only a frame pointer matters, and it is one of these.
 */
enum register_guess {
	GUESS_UNCHANGED,
	GUESS_BESIDE_SLOT,
	GUESS_SP,
	GUESS_COUNT,
};

struct scan {
	struct walker *walker;
	const struct cursor *last;
	struct map rejected;  /* by key_of() */
	VEC(uint64_t) passed; /* the keys of the frames in the current trial */
};

static uint64_t key_of(const struct cursor *frame, enum register_guess guess)
{
	return (frame->floor * GUESS_COUNT + guess) * 0x100000001b3u ^ frame->registers.pc;
}

static bool is_missing(struct process *process, uint64_t address)
{
	struct module *module = module_at(process, address);

	return module && !module_image(process, module);
}

/* Whether the stack above the frame holds no return address into the module, other than that of its entry point. */
static bool is_last_of(struct walker *walker, const struct module *module, const struct cursor *frame)
{
	struct process *process = walker->process;
	uint64_t end = mapping_stack(process, frame->floor).end, size = process->machine->register_size, word;
	struct call_site call;

	if (end - frame->floor > MAX_START_UP_SIZE)
		return false;
	for (uint64_t slot = frame->floor; slot + size <= end; slot += size) {
		if (!walker_spend(walker) || !memory_uint(process, slot, (size_t)size, &word))
			return false;
		struct registers registers = {.pc = word & process->code_mask,
					      .alternate_mode = word & process->machine->mode_bit};
		if (module_at(process, registers.pc) == module && memory_is_code(process, registers.pc - 1) &&
		    code_call_before(walker->code, registers.pc, registers.alternate_mode, &call) &&
		    !outermost_frame(walker, &registers))
			return false;
	}
	return true;
}

/* Without the C library's file, no walk reaches the outermost frame. A chain from a call into missing code up to
 * `inner`, which missing code called, may be what a finished callback left. It is not if that call never returns, or if
 * nothing else of the program can be running. */
static bool is_live_callback(struct scan *scan, const struct cursor *candidate, const struct cursor *inner,
			     const struct cursor *outer)
{
	struct walker *walker = scan->walker;
	struct process *process = walker->process;
	uint64_t address = registers_lookup_address(&inner->registers);
	struct module *module = module_at(process, address);
	struct call_site call;

	if (!module || !is_missing(process, registers_lookup_address(&outer->registers)) ||
	    !is_missing(process, registers_lookup_address(&scan->last->registers)) ||
	    !code_call_before(walker->code, candidate->registers.pc, candidate->registers.alternate_mode, &call) ||
	    !is_missing(process, call.target))
		return false;
	const struct code_symbol *symbol = symbols_at(process, module, address);
	return call.never_returns || (symbol && strcmp(symbol->name, "main") == 0) || is_last_of(walker, module, outer);
}

/* Walks on from the candidate. Returns false unless that reaches the outermost frame through calls that all fit.
 * *unproven receives the number of frames below the last call that is through a pointer. */
static bool walk_out(struct scan *scan, const struct cursor *candidate, enum register_guess guess, size_t *unproven)
{
	struct walker *walker = scan->walker;
	struct cursor frames[2] = {*candidate, *candidate};
	bool possible[START_UP_FRAMES] = {0};
	unsigned at_one_sp = 0;
	bool direct = true; /* every call so far is proven */

	*unproven = 0;
	for (size_t i = 0; walker_spend(walker); i++) {
		const struct cursor *callee = &frames[i % 2];
		struct cursor *caller = &frames[(i + 1) % 2];
		uint64_t key = key_of(callee, guess);
		if (map_get(&scan->rejected, key))
			return false;
		vec_push(walker->process->arena, &scan->passed, key);
		struct step step = chain_step(walker, callee, caller);
		if (step.result != STEP_DONE)
			return step.result == STEP_OUTERMOST;
		enum link link = link_direct(walker, callee, caller);
		at_one_sp = caller->floor == callee->floor ? at_one_sp + 1 : 0;
		if (link == LINK_REFUTED || at_one_sp > MAX_FRAMES_AT_ONE_SP)
			return false;
		if (direct && is_live_callback(scan, candidate, callee, caller))
			return true;
		direct &= link == LINK_PROVEN;
		if (possible[i % START_UP_FRAMES])
			*unproven = i - START_UP_FRAMES + 1;
		possible[i % START_UP_FRAMES] = link == LINK_POSSIBLE;
	}
	return false;
}

/* A chain of finished calls ends in a slot that now holds a live return address. A direct call there gives it away.
 * One through a pointer does not, so the frames below such a call count only if their own calls lead to the last
 * frame that is known. */
static bool try_candidate(struct scan *scan, const struct cursor *candidate, enum register_guess guess)
{
	size_t unproven;

	scan->passed.count = 0;
	if (walk_out(scan, candidate, guess, &unproven)) {
		enum link link = link_across_gap(scan->walker, scan->last, candidate);
		if (link == LINK_PROVEN || (link == LINK_POSSIBLE && !unproven))
			return true;
		if (link == LINK_REFUTED || !unproven)
			return false;
		scan->passed.count = unproven;
	}
	for (size_t i = 1; i < scan->passed.count; i++)
		map_put(scan->walker->process->arena, &scan->rejected, scan->passed.at[i], scan);
	return false;
}

static bool guess_registers(const struct scan *scan, enum register_guess guess, uint64_t slot, uint64_t sp,
			    struct registers *registers)
{
	struct process *process = scan->walker->process;
	const struct machine *machine = process->machine;
	uint64_t value = sp;

	if (guess == GUESS_BESIDE_SLOT &&
	    (!memory_uint(process, slot - machine->register_size, machine->register_size, &value) || value < sp ||
	     mapping_at(process, value) != mapping_at(process, sp)))
		return false;
	if (guess == GUESS_SP && !machine->has_link_register)
		return false;
	registers->known = (struct register_set){0};
	for (unsigned number = 0; number < REGISTER_COUNT; number++)
		if (register_set_has(&machine->preserved, number) &&
		    (guess != GUESS_UNCHANGED || registers_get(&scan->last->registers, number, &value)))
			registers_set(registers, number, value);
	if (machine->steady_value && registers_get(&scan->last->registers, machine->steady_register, &value))
		registers_set(registers, machine->steady_register, value);
	registers_set(registers, machine->sp, sp);
	return true;
}

/* Tries a word as a return address that was saved at `slot`. */
static bool try_word(struct scan *scan, uint64_t word, uint64_t slot, struct cursor *found)
{
	struct walker *walker = scan->walker;
	const struct machine *machine = &walker->arch->machine;
	uint64_t pc = word & walker->process->code_mask, size = machine->register_size, lowest = slot + size,
		 highest = lowest;
	struct call_site call;

	if (!memory_is_code(walker->process, pc - 1) ||
	    !code_call_before(walker->code, pc, word & machine->mode_bit, &call))
		return false;
	if (machine->has_link_register) {
		lowest = slot - min_u64(MAX_SP_BELOW_SLOT, slot - (scan->last->floor & ~(size - 1)));
		highest = slot + MAX_SP_ABOVE_SLOT;
	}
	found->registers = (struct registers){.pc = pc, .alternate_mode = word & machine->mode_bit};
	for (uint64_t sp = lowest; sp <= highest && walker_spend(walker); sp += size) {
		for (enum register_guess guess = 0; guess < GUESS_COUNT; guess++) {
			if (!guess_registers(scan, guess, slot, sp, &found->registers))
				continue;
			cursor_start(walker, found, METHOD_SCAN);
			if (try_candidate(scan, found, guess))
				return true;
		}
	}
	return false;
}

static bool search(struct scan *scan, struct cursor *found)
{
	struct process *process = scan->walker->process;
	const struct cursor *last = scan->last;
	struct stack_extent stack = mapping_stack(process, last->floor);
	uint64_t size = process->machine->register_size, start = last->floor & ~(size - 1), word;

	if (!stack.mapping)
		return false;
	if (process->machine->has_link_register && last->registers.interrupted &&
	    registers_get(&last->registers, process->machine->return_column, &word) &&
	    try_word(scan, word, start, found))
		return true;
	start = max_u64(start, stack.start);
	for (uint64_t slot = start; slot < stack.end && slot - start < MAX_DISTANCE; slot += size) {
		if (!walker_spend(scan->walker) || !memory_uint(process, slot, (size_t)size, &word))
			return false;
		if (word && try_word(scan, word, slot, found))
			return true;
	}
	return false;
}

bool scan_stack(struct walker *walker, const struct cursor *last, struct cursor *found)
{
	struct scan scan = {.walker = walker, .last = last};

	/* Old windows stay in the stack, whole chains of them. */
	if (!methods_have(walker->options.methods, METHOD_SCAN) || walker->arch->machine.has_windows)
		return false;
	walker->scanning = true;
	bool success = search(&scan, found);
	walker->scanning = false;
	arena_release(walker->process->arena, scan.rejected.entries);
	arena_release(walker->process->arena, scan.passed.at);
	if (!success)
		return false;
	found->doubtful = walker->arch->machine.preserved;
	found->doubtful.bits[walker->arch->machine.sp / 64] &= ~REGISTER_BIT(walker->arch->machine.sp);
	/* Where tables place the return address elsewhere, a fitting call is that of an outer round of recursion. */
	found->after_gap = last->recipe->tables.row || link_direct(walker, last, found) != LINK_PROVEN;
	return true;
}
