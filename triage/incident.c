#include "triage/incident.h"

#include "triage/signals.h"
#include "unwind/code.h"
#include "unwind/signal.h"

enum {
	SIGINFO_HEAD_SIZE = 32,
	LAST_SIGNAL = 64,
	MAX_PID = 4 << 20,
	MAX_SIGNAL_FRAME_SIZE = 16 << 10, /* with the largest vector registers */
	MAX_CONTEXT_DISTANCE = 4 << 10,   /* from the start of a signal frame to the sp that it saves */
	MAX_OPERAND_SIZE = 512,
	SMALL_MAPPING_SIZE = 1 << 20,
	MAX_SEARCHED_PER_MAPPING = 64 << 20,
	MAX_SEARCHED_BYTES = 256 << 20,
	MAX_SEARCHED_PLACES = 64,
	CHUNK_SIZE = 16 << 10,
};

/* Without SA_SIGINFO the room may hold anything, so it counts only if it makes sense. */
static bool read_siginfo(struct core *core, const struct trampoline *trampoline, uint64_t sp,
			 struct signal_info *signal)
{
	uint8_t buffer[SIGINFO_HEAD_SIZE];

	if (!trampoline->has_siginfo ||
	    memory_read(core, sp + trampoline->siginfo_at, buffer, sizeof buffer) != MEMORY_PRESENT)
		return false;
	return notes_parse_signal((struct bytes){buffer, sizeof buffer}, core->encoding, signal) &&
	       signal->number > 0 && signal->number <= LAST_SIGNAL && decode_uint(buffer + 4, 4, false) == 0 &&
	       signals_code_name(signal);
}

static bool was_sent_by_process(const struct signal_info *signal)
{
	return signals_was_sent(signal) && signal->sender_pid > 0 && signal->sender_pid <= MAX_PID;
}

/* The fault, if it was one, for which the kernel made the signal frame at `sp`. */
static bool read_fault(struct core *core, const struct trampoline *trampoline, uint64_t sp, struct signal_info *signal)
{
	uint64_t context;

	if (read_siginfo(core, trampoline, sp, signal)) {
		if (signals_is_fault(signal))
			return true;
		if (was_sent_by_process(signal))
			return false;
	}
	return trampoline->fault && signal_context(core, trampoline, sp, &context) &&
	       trampoline->fault(core, context, signal) && signals_can_be_fault(signal->number);
}

/* A handler that raises the signal which it blocks dies only once it has returned to the faulting instruction. Its
 * signal frame is then still in memory, and is known by the pc and sp that it saved. */
struct frame_search {
	struct core *core;
	const struct registers *registers;
	struct signal_info *signal; /* replaced by the fault */
	uint64_t bytes, places;     /* searched so far */
};

static bool find_frame_below(struct frame_search *search, uint64_t top, uint64_t size)
{
	struct core *core = search->core;
	unsigned sp = core->machine->sp;

	for (const struct trampoline *trampoline = arch_of(core)->trampolines; trampoline && trampoline->code;
	     trampoline++) {
		for (uint64_t below = 0; below < size; below += 4) {
			uint64_t at = (top & ~(uint64_t)3) - below;
			struct registers saved = {0};
			struct signal_info found;
			registers_set(&saved, sp, at);
			if (signal_step(core, trampoline, &saved).result == STEP_DONE &&
			    saved.pc == search->registers->pc && saved.value[sp] == search->registers->value[sp] &&
			    read_fault(core, trampoline, at, &found) && found.number == search->signal->number) {
				*search->signal = found;
				return true;
			}
		}
	}
	return false;
}

/* This reads the core itself and not its view of memory, because a slim core keeps every page that the view served. */
static bool find_frame_in(struct frame_search *search, const struct mapping *mapping)
{
	struct core *core = search->core;
	uint64_t sp = search->registers->value[core->machine->sp];
	uint64_t size = min_u64(mapping->dumped, MAX_SEARCHED_PER_MAPPING);
	size_t word = core->machine->register_size;
	uint8_t chunk[CHUNK_SIZE];

	for (uint64_t into = 0; into < size && search->bytes < MAX_SEARCHED_BYTES; into += sizeof chunk) {
		size_t got = core->source->read(core->source, mapping->offset + into, chunk,
						(size_t)min_u64(sizeof chunk, size - into));
		search->bytes += sizeof chunk;
		for (size_t at = 0; at + word <= got; at += word)
			if (decode_uint(chunk + at, word, core->encoding.big_endian) == sp &&
			    ++search->places <= MAX_SEARCHED_PLACES &&
			    find_frame_below(search, mapping->start + into + at, MAX_CONTEXT_DISTANCE))
				return true;
	}
	return false;
}

static bool find_returned_fault(struct core *core, const struct registers *registers, struct signal_info *signal)
{
	struct frame_search search = {.core = core, .registers = registers, .signal = signal};

	if (find_frame_below(&search, registers->value[core->machine->sp], MAX_SIGNAL_FRAME_SIZE))
		return true;
	/* Only the kernel knows where the alternate stack is. Large mappings come last: most are threads' stacks. */
	for (int large = 0; large < 2 && arch_of(core)->trampolines; large++)
		vec_each (mapping, &core->memory.mappings)
			if (mapping->flags & PF_W && (mapping->dumped > SMALL_MAPPING_SIZE) == large &&
			    find_frame_in(&search, mapping))
				return true;
	return false;
}

static void move_to(struct incident *incident, size_t index)
{
	const struct report_frame *frame = incident_frame(incident, index);
	const struct frame_state *state = frame ? incident->subject->stack.frames.at[frame->walked].state : NULL;

	incident->frame = index;
	incident->registers = state ? &state->registers : NULL;
	incident->machinery = machinery_from(&incident->subject->report, index);
}

/* x86 saves the number and address of the thread's last trap in every signal frame, even long after a handler
 * recovered from it. */
static bool fits_instruction(struct builder *builder, const struct registers *registers,
			     const struct signal_info *fault)
{
	struct instruction_details instruction = {0};

	if (fault->number != SIGNAL_SEGV || fault->code == CODE_KERNEL ||
	    fault->address - registers->pc < MAX_OPERAND_SIZE ||
	    fault->address + MAX_SIGNAL_FRAME_SIZE - registers->value[builder->core->machine->sp] <
		    (uint64_t)2 * MAX_SIGNAL_FRAME_SIZE ||
	    !code_describe(walker_code(builder->walker), registers, &instruction))
		return true;
	if (instruction.address_known && !(instruction.reads && instruction.writes))
		return fault->address - instruction.address < MAX_OPERAND_SIZE;
	return instruction.reads || instruction.writes;
}

static bool read_caught_fault(struct builder *builder, const struct frame_state *state, struct signal_info *fault)
{
	struct signal_info told;

	if (!read_fault(builder->core, state->trampoline, state->trampoline_sp, fault))
		return false;
	return (read_siginfo(builder->core, state->trampoline, state->trampoline_sp, &told) &&
		signals_is_fault(&told)) ||
	       fits_instruction(builder, &state->registers, fault);
}

/* Whether another process sent the signal that a handler has raised again. */
static bool read_passed_on(struct core *core, const struct frame_state *state, struct signal_info *signal)
{
	return read_siginfo(core, state->trampoline, state->trampoline_sp, signal) && was_sent_by_process(signal) &&
	       signal->number == core->notes.signal.number && signal->sender_pid != core->notes.pid;
}

/* Goes outward through the signal frames, to the first fault, abort or fatal signal that a handler caught. */
static void look_behind_handlers(struct builder *builder, struct incident *incident)
{
	const struct report_thread *thread = &incident->subject->report;

	for (size_t i = 1; i < thread->frames.count; i++) {
		if (!thread->frames.at[i - 1].trampoline || thread->frames.at[i - 1].site->inlined)
			continue;
		const struct frame_state *state = incident->subject->stack.frames.at[thread->frames.at[i].walked].state;
		bool has_frame = state && state->trampoline;
		struct signal_info signal;
		bool fault = has_frame && read_caught_fault(builder, state, &signal);
		if (fault || (has_frame && read_passed_on(builder->core, state, &signal))) {
			incident->signal = signal;
			incident->by_itself = false;
		} else if (machinery_from(thread, i).roles & (MACHINERY_ABORT | MACHINERY_PANIC)) {
			incident->signal.number = SIGNAL_ABRT;
			incident->by_itself = true;
		} else {
			continue;
		}
		incident->caught = fault;
		move_to(incident, i);
	}
}

/* The kernel gives a signal for the whole process to any thread, and prefers the main one to the sender. */
static void look_in_other_threads(struct builder *builder, struct incident *incident)
{
	for (size_t i = 1; i < builder->subjects.count && !incident->caught; i++) {
		struct incident other = {.signal = incident->signal, .subject = &builder->subjects.at[i]};
		look_behind_handlers(builder, &other);
		if (other.caught)
			*incident = other;
	}
}

struct incident incident_find(struct builder *builder)
{
	struct core *core = builder->core;
	struct incident incident = {.signal = core->notes.signal, .subject = builder->subjects.at};

	move_to(&incident, 0);
	if (incident.signal.detailed)
		incident.by_itself =
			signals_was_sent(&incident.signal) && incident.signal.sender_pid == core->notes.pid;
	else
		incident.by_itself = incident.machinery.roles & (MACHINERY_RAISE | MACHINERY_ABORT);
	if (!incident.by_itself)
		return incident;

	look_behind_handlers(builder, &incident);
	if (!incident.by_itself || incident.machinery.roles & MACHINERY_RAISE)
		return incident;
	if (incident.registers && signals_can_be_fault(incident.signal.number))
		incident.caught = find_returned_fault(core, incident.registers, &incident.signal);
	if (incident.signal.detailed && incident.signal.code == CODE_USER)
		look_in_other_threads(builder, &incident);
	incident.by_itself = !incident.caught;
	return incident;
}
