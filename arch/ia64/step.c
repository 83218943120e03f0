#include "arch/ia64/step.h"

#include "arch/ia64/context.h"
#include "arch/ia64/table.h"

#include <inttypes.h>

enum {
	/* DWARF numbers the general registers from 0. This number is never marked as known, so it cannot pass for r95.
	 */
	BSP_NUMBER = REGISTER_COUNT - 1,
	SLOTS = 3,
};

/* What the table says about one address. */
struct site {
	struct ia64_procedure procedure;
	bool has_state;
	uint64_t predicates; /* those that the state was worked out for */
	struct ia64_state state;
};

struct walk {
	struct process *process;
	bool has_registers;
	struct ia64_frame frame;
	struct map sites; /* by the address that a frame is looked up at */
};

/* Gives the rest of the program the general registers that are sure to be the frame's own. */
static void publish(const struct walk *walk, struct registers *registers)
{
	const uint64_t preserved = REGISTER_BITS(4, 7) | REGISTER_BITS(IA64_SP, 13);
	const struct ia64_frame *frame = &walk->frame;

	*registers = (struct registers){.pc = frame->ip, .interrupted = frame->interrupted};
	registers->value[BSP_NUMBER] = frame->bsp;
	for (unsigned number = 0; number < BSP_NUMBER; number++) {
		if (number < IA64_STATIC_COUNT && !frame->interrupted && !(preserved >> number & 1))
			continue;
		struct ia64_value value = ia64_frame_gr(walk->process, frame, number);
		if (value.status == IA64_KNOWN)
			registers_set(registers, number, value.bits);
	}
}

static void *begin(struct process *process, const struct thread *thread, struct registers *registers)
{
	struct walk *walk = arena_new(process->arena, struct walk);

	walk->process = process;
	walk->has_registers = ia64_context_of_thread(process, thread, &walk->frame);
	publish(walk, registers);
	return walk;
}

/* A call can be in any slot, and returns to the next bundle. Only branches can follow it in its own. */
static struct ia64_moment moment_of(const struct ia64_frame *frame, uint64_t start)
{
	uint64_t offset = frame->ip - start;

	return (struct ia64_moment){
		.slot = offset / IA64_BUNDLE_SIZE * SLOTS + offset % IA64_BUNDLE_SIZE - !frame->interrupted,
		.after = !frame->interrupted,
		.predicates = ia64_frame_predicates(frame),
	};
}

/* Returns NULL, or why the frame has no state. */
static const char *find_state(struct walk *walk, const struct ia64_state **state)
{
	struct arena *arena = walk->process->arena;
	const struct ia64_frame *frame = &walk->frame;
	uint64_t address = frame->ip - !frame->interrupted;
	struct site *site = map_get(&walk->sites, address);

	if (!site) {
		site = arena_new(arena, struct site);
		const char *fault = ia64_find_procedure(walk->process, address, &site->procedure);
		if (fault)
			return fault;
		map_put(arena, &walk->sites, address, site);
	}
	struct ia64_moment moment = moment_of(frame, site->procedure.start);
	if (!site->has_state || (site->predicates ^ moment.predicates) & site->state.predicates_used) {
		const char *fault = ia64_state_at(arena, site->procedure.descriptors, moment, &site->state);
		if (fault)
			return arena_printf(arena, "in the unwind descriptors of the procedure at 0x%" PRIx64 ", %s",
					    site->procedure.start, fault);
		site->has_state = true;
		site->predicates = moment.predicates;
	}
	*state = &site->state;
	if (site->state.predicates_used && frame->pr.status != IA64_KNOWN)
		return "the frame's saves depend on predicates that are not known";
	/* Only a leaf needs no entry, but the gate page can be called from one. */
	if (!site->procedure.listed && frame->br[0].status == IA64_LOST)
		return "no unwind table covers this frame";
	return NULL;
}

/* Returns NULL if the value is known, and otherwise why not. */
static const char *require(struct process *process, const char *what, struct ia64_value value)
{
	switch (value.status) {
	case IA64_KNOWN:
		return NULL;
	case IA64_UNREADABLE:
		return memory_explain(process, what, value.bits);
	case IA64_NAT:
		return arena_printf(process->arena, "%s is a NaT", what);
	default:
		return arena_printf(process->arena, "%s is in a register that has been overwritten", what);
	}
}

/* Entry code ends the chain by naming r0, or a static register that it has cleared, as the place of rp. A zero
 * anywhere else is more likely damage, unless there is no room for a caller in the backing store. */
static bool is_outermost(const struct walk *walk, const struct ia64_state *state, struct ia64_value rp)
{
	struct ia64_place place = state->places[IA64_RP];

	if (rp.status != IA64_KNOWN || rp.bits)
		return false;
	if (place.kind == IA64_IN_GR && place.number < IA64_STATIC_COUNT)
		return true;
	const struct mapping *store = mapping_at(walk->process, walk->frame.bsp);
	return store && store->start == walk->frame.bsp;
}

/* Returns NULL, or why the values lead to no caller. */
static const char *check_saved(struct process *process, const struct ia64_value *saved)
{
	uint64_t rp = saved[IA64_RP].bits, pfs = saved[IA64_PFS].bits;
	const char *fault = require(process, "the return address", saved[IA64_RP]);

	if (!fault && (rp % IA64_BUNDLE_SIZE || !memory_is_code(process, rp - 1)))
		fault = arena_printf(process->arena, "the return address 0x%" PRIx64 " is not in code", rp);
	if (!fault)
		fault = require(process, "the saved ar.pfs", saved[IA64_PFS]);
	if (!fault && !ia64_is_marker(pfs))
		fault = arena_printf(process->arena, "the saved ar.pfs 0x%" PRIx64 " is no frame marker", pfs);
	return fault ? fault : require(process, "the caller's sp", saved[IA64_PSP]);
}

/* A procedure that saves ar.bsp may have moved to another store. Without a saved ar.bspstore, it flushed the old one.
 */
static const char *return_to_store(struct walk *walk, const struct ia64_state *state, const struct ia64_value *saved)
{
	if (state->places[IA64_BSP].kind == IA64_UNSAVED)
		return NULL;
	bool flushed = state->places[IA64_BSPSTORE].kind == IA64_UNSAVED;
	struct ia64_value bsp = saved[IA64_BSP], top = flushed ? bsp : saved[IA64_BSPSTORE];
	const char *fault = require(walk->process, "the saved ar.bsp", bsp);
	if (!fault)
		fault = require(walk->process, "the saved ar.bspstore", top);
	return fault ? fault
		     : ia64_frame_leave_store(walk->process, &walk->frame, bsp.bits, top.bits, saved[IA64_RNAT]);
}

/* Any such read shows progress: in a recursion, rp can stay in r4 while the callers' r4 come from a stack. */
static bool read_from_stacks(const struct ia64_state *state, const struct ia64_value *saved)
{
	for (enum ia64_saved which = 0; which < IA64_SAVED_COUNT; which++) {
		struct ia64_place place = state->places[which];
		bool stacked = place.kind == IA64_IN_GR && place.number >= IA64_STATIC_COUNT;
		if ((stacked || place.kind == IA64_AT_SP || place.kind == IA64_AT_PSP) &&
		    saved[which].status == IA64_KNOWN)
			return true;
	}
	return false;
}

static struct step step_to_caller(struct walk *walk, const struct ia64_state *state)
{
	struct ia64_frame *frame = &walk->frame;
	struct ia64_value saved[IA64_SAVED_COUNT];

	ia64_frame_saved(walk->process, frame, state, saved);
	if (is_outermost(walk, state, saved[IA64_RP]))
		return (struct step){.result = STEP_OUTERMOST};
	const char *fault = check_saved(walk->process, saved);
	if (!fault)
		fault = return_to_store(walk, state, saved);
	if (fault)
		return step_failed(fault);
	ia64_frame_restore(frame, state, saved);
	frame->ip = saved[IA64_RP].bits;
	frame->interrupted = false;
	frame->cfm = saved[IA64_PFS].bits;
	frame->bsp = ia64_store_skip(frame->bsp, -ia64_local_size(frame->cfm));
	return (struct step){
		.result = STEP_DONE, .cfa = saved[IA64_PSP].bits, .from_memory = read_from_stacks(state, saved)};
}

static struct step step_out_of_special(struct walk *walk, const struct ia64_state *state)
{
	const char *fault =
		ia64_context_is_signal(state)
			? ia64_context_of_signal(walk->process, state, &walk->frame)
			: arena_printf(walk->process->arena, "the frame is of the unknown kind unwabi %d, %d",
				       state->abi >> 8, state->abi & 0xff);

	return fault ? step_failed(fault) : (struct step){.result = STEP_DONE, .from_memory = true};
}

static struct step step(void *opaque, unsigned methods, struct registers *registers, enum method *method)
{
	static const struct ia64_state leaf;
	struct walk *walk = opaque;
	const struct ia64_state *state = &leaf;

	if (!walk->has_registers)
		return step_failed("the thread's registers are cut short");
	/* After a call to what is not code, all is as at the start of a procedure. */
	bool bad_call = walk->frame.interrupted && !memory_is_code(walk->process, walk->frame.ip);
	const char *fault = bad_call ? NULL : find_state(walk, &state);
	if (fault)
		return step_failed(fault);
	enum method needed = bad_call ? METHOD_BAD_CALL : state->special ? METHOD_SIGNAL : METHOD_STEPPER;
	if (!methods_have(methods, needed))
		return step_failed(arena_printf(walk->process->arena,
						"the next step needs the method %s, which --unwind leaves out",
						method_name(needed)));
	struct step result = state->special ? step_out_of_special(walk, state) : step_to_caller(walk, state);
	if (result.result == STEP_DONE) {
		*method = needed;
		publish(walk, registers);
	}
	return result;
}

/* The siginfo follows the scratch area, the handler's three arguments and its address. */
static const struct trampoline signal_frame = {.siginfo_at = IA64_SCRATCH_AREA + 4 * 8, .has_siginfo = true};

const struct stepper ia64_stepper = {.begin = begin, .step = step, .bsp = BSP_NUMBER, .signal_frame = &signal_frame};
