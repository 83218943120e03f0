#include "cause/incident.h"

#include "arch/syscall.h"
#include "cause/machinery.h"
#include "process/signals.h"
#include "symbolize/plt.h"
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
static bool read_siginfo(struct process *process, const struct trampoline *trampoline, uint64_t sp,
			 struct signal_info *signal)
{
	uint8_t buffer[SIGINFO_HEAD_SIZE];

	if (!trampoline->has_siginfo ||
	    memory_read(process, sp + trampoline->siginfo_at, buffer, sizeof buffer) != MEMORY_PRESENT)
		return false;
	return signals_parse((struct bytes){buffer, sizeof buffer}, process, signal) && signal->number > 0 &&
	       signal->number <= LAST_SIGNAL && decode_uint(buffer + signals_errno_at(process), 4, false) == 0 &&
	       signals_code_name(signal);
}

static bool was_sent_by_process(const struct signal_info *signal)
{
	return signals_was_sent(signal) && signal->sender_pid > 0 && signal->sender_pid <= MAX_PID;
}

/* The fault, if it was one, for which the kernel made the signal frame at `sp`. */
static bool read_fault(struct process *process, const struct trampoline *trampoline, uint64_t sp,
		       struct signal_info *signal)
{
	uint64_t context;

	if (read_siginfo(process, trampoline, sp, signal)) {
		if (signals_is_fault(signal))
			return true;
		if (was_sent_by_process(signal))
			return false;
	}
	return trampoline->fault && signal_context(process, trampoline, sp, &context) &&
	       trampoline->fault(process, context, signal) && signals_can_be_fault(signal->number);
}

/* A handler that raises the signal which it blocks dies only once it has returned to the faulting instruction. Its
 * signal frame is then still in memory, and is known by the pc and sp that it saved. */
struct frame_search {
	struct process *process;
	const struct registers *registers;
	struct signal_info *signal; /* replaced by the fault */
	uint64_t bytes, places;     /* searched so far */
};

static bool find_frame_below(struct frame_search *search, uint64_t top, uint64_t size)
{
	struct process *process = search->process;
	unsigned sp = process->machine->sp;

	for (const struct trampoline *trampoline = arch_of(process)->trampolines; trampoline && trampoline->code;
	     trampoline++) {
		for (uint64_t below = 0; below < size; below += 4) {
			uint64_t at = (top & ~(uint64_t)3) - below;
			struct registers saved = {0};
			struct signal_info found;
			registers_set(&saved, sp, at);
			if (signal_step(process, trampoline, &saved).result == STEP_DONE &&
			    saved.pc == search->registers->pc && saved.value[sp] == search->registers->value[sp] &&
			    read_fault(process, trampoline, at, &found) && found.number == search->signal->number) {
				*search->signal = found;
				return true;
			}
		}
	}
	return false;
}

/* This reads the source itself and not the view of memory, because a slim core keeps every page that the view served.
 */
static bool find_frame_in(struct frame_search *search, const struct mapping *mapping)
{
	struct process *process = search->process;
	uint64_t sp = search->registers->value[process->machine->sp];
	uint64_t size = min_u64(mapping->dumped, MAX_SEARCHED_PER_MAPPING);
	size_t word = process->machine->register_size;
	uint8_t chunk[CHUNK_SIZE];

	for (uint64_t into = 0; into < size && search->bytes < MAX_SEARCHED_BYTES; into += sizeof chunk) {
		size_t got = process->source->read(process->source, mapping, mapping->start + into, chunk,
						   (size_t)min_u64(sizeof chunk, size - into));
		search->bytes += sizeof chunk;
		for (size_t at = 0; at + word <= got; at += word)
			if (decode_uint(chunk + at, word, process->encoding.big_endian) == sp &&
			    ++search->places <= MAX_SEARCHED_PLACES &&
			    find_frame_below(search, mapping->start + into + at, MAX_CONTEXT_DISTANCE))
				return true;
	}
	return false;
}

static bool find_returned_fault(struct process *process, const struct registers *registers, struct signal_info *signal)
{
	struct frame_search search = {.process = process, .registers = registers, .signal = signal};

	if (find_frame_below(&search, registers->value[process->machine->sp], MAX_SIGNAL_FRAME_SIZE))
		return true;
	/* Only the kernel knows where the alternate stack is. Large mappings come last: most are threads' stacks. */
	for (int large = 0; large < 2 && arch_of(process)->trampolines; large++)
		vec_each (mapping, &process->memory.mappings)
			if (mapping->flags & PF_W && (mapping->dumped > SMALL_MAPPING_SIZE) == large &&
			    find_frame_in(&search, mapping))
				return true;
	return false;
}

static void move_to(struct incident *incident, size_t index)
{
	const struct report_frame *frame = task_frame(incident->task, index);

	incident->frame = index;
	incident->registers = task_registers(incident->task, frame);
	incident->machinery = machinery_from(incident->task, index);
}

/* Some kernels save the number and address of the thread's last trap in every signal frame, even long after a handler
 * recovered from it. */
static bool fits_instruction(struct inquiry *inquiry, const struct registers *registers,
			     const struct signal_info *fault)
{
	struct instruction_details instruction = {0};

	if (fault->number != SIGNAL_SEGV || fault->code == CODE_KERNEL ||
	    fault->address - registers->pc < MAX_OPERAND_SIZE ||
	    fault->address + MAX_SIGNAL_FRAME_SIZE - registers->value[inquiry->process->machine->sp] <
		    (uint64_t)2 * MAX_SIGNAL_FRAME_SIZE ||
	    !code_describe(walker_code(inquiry->walker), registers, &instruction))
		return true;
	if (instruction.address_known && !(instruction.reads && instruction.writes))
		return fault->address - instruction.address < MAX_OPERAND_SIZE;
	return instruction.reads || instruction.writes;
}

static bool read_caught_fault(struct inquiry *inquiry, const struct frame_state *state, struct signal_info *fault)
{
	struct signal_info told;

	if (!read_fault(inquiry->process, state->trampoline, state->trampoline_sp, fault))
		return false;
	return (read_siginfo(inquiry->process, state->trampoline, state->trampoline_sp, &told) &&
		signals_is_fault(&told)) ||
	       fits_instruction(inquiry, &state->registers, fault);
}

/* Whether another process sent the signal that a handler has raised again. */
static bool read_passed_on(struct process *process, const struct frame_state *state, struct signal_info *signal)
{
	return read_siginfo(process, state->trampoline, state->trampoline_sp, signal) && was_sent_by_process(signal) &&
	       signal->number == process->signal.number && signal->sender_pid != process->pid;
}

/* Goes outward through the signal frames, to the first fault, abort or fatal signal that a handler caught. */
static void look_behind_handlers(struct inquiry *inquiry, struct incident *incident)
{
	const struct task *task = incident->task;

	for (size_t i = 1; i < task->native.count; i++) {
		if (!task->native.at[i - 1].trampoline || task->native.at[i - 1].site->inlined)
			continue;
		const struct frame_state *state = incident->task->stack.frames.at[task->native.at[i].walked].state;
		bool has_frame = state && state->trampoline;
		struct signal_info signal;
		bool fault = has_frame && read_caught_fault(inquiry, state, &signal);
		if (fault || (has_frame && read_passed_on(inquiry->process, state, &signal))) {
			incident->signal = signal;
			incident->by_itself = false;
		} else if (machinery_from(task, i).roles & (ROLE_ABORT | ROLE_PANIC)) {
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
static void look_in_other_threads(struct inquiry *inquiry, struct incident *incident)
{
	for (size_t i = 1; i < inquiry->tasks->count && !incident->caught; i++) {
		struct incident other = {
			.signal = incident->signal, .tasks = inquiry->tasks, .task = &inquiry->tasks->at[i]};
		look_behind_handlers(inquiry, &other);
		if (other.caught)
			*incident = other;
	}
}

/* Zeros are no instruction either, but nobody means them. */
static bool is_deliberate(struct inquiry *inquiry, const struct incident *incident)
{
	const struct signal_info *signal = &incident->signal;
	const struct registers *registers = incident->registers;
	struct instruction instruction = {0};
	uint64_t bytes;

	if (!registers || signals_was_sent(signal) ||
	    (signal->number != SIGNAL_ILL && signal->number != SIGNAL_TRAP &&
	     !signals_has_code(signal, SIGNAL_SEGV, CODE_KERNEL)))
		return false;
	return memory_is_code(inquiry->process, registers->pc) &&
	       code_decode(walker_code(inquiry->walker), registers->pc, registers->alternate_mode, &instruction) &&
	       instruction.flow == FLOW_STOP &&
	       memory_uint(inquiry->process, registers->pc, (size_t)min_u64(instruction.size, sizeof bytes), &bytes) &&
	       bytes;
}

/* A thread that sends itself a signal takes it on its way out of that call, or out of the one that unblocks it. */
static bool is_name_of_sending(const char *name)
{
	static const char *const parts[] = {"kill", "raise", "sigqueue", "mask", "_sigs", "send_signal", "sigsuspend"};

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (strcasestr(name, parts[i]))
			return true;
	return strcmp(name, "syscall") == 0;
}

static bool may_be_sending(struct process *process, const struct incident *incident)
{
	const struct report_frame *frame;
	struct blocked_call call;
	bool named = false;

	if (incident->machinery.roles & (ROLE_RAISE | ROLE_ABORT | ROLE_PANIC))
		return true;
	/* What the kernel interrupted needs no symbols. */
	if (incident->registers && syscall_of_thread(process, incident->task->thread, incident->registers, &call))
		return is_name_of_sending(syscall_name(process, call.number) ?: "syscall");
	for (size_t i = 0; i < max_u64(incident->machinery.end, 1) && (frame = task_frame(incident->task, i)); i++) {
		const char *function = frame->site->function;
		if (frame->after_gap)
			break;
		if (function && is_name_of_sending(function))
			return true;
		named |= function != NULL;
	}
	return !named;
}

/* The task only took the signal. If one other is still in the call that sends one, that is the sender. */
static void look_for_sender(struct inquiry *inquiry, struct incident *incident)
{
	const struct task *sender = NULL;
	size_t count = 0;

	vec_each (task, inquiry->tasks) {
		if (machinery_from(task, 0).roles & ROLE_RAISE) {
			sender = task;
			count++;
		}
	}
	incident->bystander = count != 1;
	if (incident->bystander)
		return;
	incident->task = sender;
	move_to(incident, 0);
}

static struct incident find_signal(struct inquiry *inquiry)
{
	struct process *process = inquiry->process;
	struct incident incident = {.signal = process->signal, .tasks = inquiry->tasks, .task = inquiry->tasks->at};

	move_to(&incident, 0);
	if (incident.signal.detailed)
		incident.by_itself = signals_was_sent(&incident.signal) && incident.signal.sender_pid == process->pid;
	else
		incident.by_itself = incident.machinery.roles & (ROLE_RAISE | ROLE_ABORT);
	/* A handler may end the process with a trap as well as with a signal. */
	if (incident.by_itself || is_deliberate(inquiry, &incident) ||
	    (incident.signal.number == SIGNAL_TRAP && signals_is_fault(&incident.signal)))
		look_behind_handlers(inquiry, &incident);
	if (!incident.by_itself || incident.machinery.roles & ROLE_RAISE)
		return incident;
	if (incident.registers && signals_can_be_fault(incident.signal.number))
		incident.caught = find_returned_fault(process, incident.registers, &incident.signal);
	if (incident.signal.detailed && incident.signal.code == CODE_USER)
		look_in_other_threads(inquiry, &incident);
	incident.by_itself = !incident.caught;
	/* The kernel sends SIGXFSZ in the name of the thread that wrote. */
	if (incident.by_itself && !incident.frame && process->threads.count > 1 &&
	    incident.signal.number != SIGNAL_XFSZ && !may_be_sending(process, &incident))
		look_for_sender(inquiry, &incident);
	return incident;
}

/* Behind a gap, a frame is still the caller of an abort if it called a function that never returns. */
static void mend_gap(struct inquiry *inquiry, struct incident *incident)
{
	const struct report_frame *caller = task_frame(incident->task, incident->ending.end);
	struct module *module = caller ? module_at(inquiry->process, caller->site->pc) : NULL;
	struct report_site callee = {.module = task_frame(incident->task, incident->frame)->site->module};
	struct call_site call;

	if (!module || !code_call_before(walker_code(inquiry->walker), caller->site->pc, false, &call) || !call.stub)
		return;
	const char *stub = plt_name(inquiry->process, module, call.stub);
	callee.function = stub ? arena_string(inquiry->arena, stub, strcspn(stub, "@")) : NULL;
	runtimes_each (instance, inquiry->runtimes, role_of)
		callee.roles |= instance->runtime->role_of(instance->self, &callee);
	unsigned roles = callee.roles & (ROLE_ABORT | ROLE_ASSERT | ROLE_CANARY | ROLE_FORTIFY);
	incident->ending.roles |= roles;
	incident->ending.broken = !roles;
}

/* A handler of the program's own may stand between std::terminate and abort(). */
static struct machinery behind_terminate_handler(const struct incident *incident)
{
	enum {
		MAX_HANDLER_FRAMES = 8
	};
	struct machinery ending = incident->machinery;

	for (size_t i = 1;
	     i <= MAX_HANDLER_FRAMES && !(ending.roles & ~(unsigned)(ROLE_RAISE | ROLE_ABORT | ROLE_MACHINERY)); i++) {
		struct machinery run = machinery_from(incident->task, incident->machinery.end + i);
		if (run.roles & ROLE_TERMINATE)
			ending = run;
	}
	return ending;
}

static void ask_runtimes(struct inquiry *inquiry, struct incident *incident)
{
	runtimes_each (instance, inquiry->runtimes, first_signal) {
		struct incident first = {.tasks = inquiry->tasks};
		if (!instance->runtime->first_signal(instance->self, &first))
			continue;
		first.caught = signals_is_fault(&first.signal);
		first.by_itself = !first.signal.detailed ||
				  (signals_was_sent(&first.signal) && first.signal.sender_pid == inquiry->process->pid);
		move_to(&first, first.frame);
		*incident = first;
	}
}

struct incident incident_find(struct inquiry *inquiry)
{
	struct incident incident = find_signal(inquiry);
	ask_runtimes(inquiry, &incident);
	const struct idioms *idioms = incident.registers ? arch_of(inquiry->process)->idioms : NULL;

	incident.aborted = incident.by_itself && !incident.bystander && incident.signal.number == SIGNAL_ABRT &&
			   signals_dumps_core(inquiry->process->signal.number);
	incident.ending = incident.aborted ? behind_terminate_handler(&incident) : incident.machinery;
	if (incident.aborted && incident.ending.broken)
		mend_gap(inquiry, &incident);
	incident.deliberate = !incident.by_itself && is_deliberate(inquiry, &incident);
	if (idioms && idioms->trap_at && (incident.deliberate || signals_is_fault(&incident.signal)))
		incident.trap = idioms->trap_at(inquiry->process, incident.registers->pc);
	return incident;
}
