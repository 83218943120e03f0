#include "unwind/walk.h"

#include "base/deadline.h"
#include "base/limits.h"
#include "process/machines.h"
#include "symbolize/debug_info.h"
#include "symbolize/symbols.h"
#include "unwind/chain.h"
#include "unwind/code.h"
#include "unwind/replay.h"
#include "unwind/scan.h"
#include "unwind/stride.h"

/* Only so many frames in a row can have their return addresses in registers. */
enum {
	MAX_STEPS_WITHOUT_MEMORY = 8
};

/* What each stack still gets past the deadline. */
enum {
	MAX_LATE_FRAMES = 64
};

enum {
	USUAL_DEPTH = 40
};

/* A walk and what tells whether it gets anywhere. */
struct walk {
	struct walker *walker;
	struct stack stack;
	struct cursor *cursor, *spare; /* they change places at each step */
	const char *gap;               /* why frames may be missing, where they first may */
	bool damaged;                  /* tables led astray */
	bool of_task;                  /* and not of a thread */
	bool lean;                     /* no frame keeps its registers */
	void *stepper_state;
	unsigned steps_without_memory;
	size_t landmark;                     /* Brent's method: a frame that comes again if the walk goes in a circle */
	uint64_t landmark_floor, last_floor; /* what cursor.floor was at that frame, and at the last */
};

struct walker *walker_open(struct process *process, const struct walk_options *options)
{
	struct walker *walker = arena_new(process->arena, struct walker);

	*walker = (struct walker){.process = process, .arch = arch_of(process), .options = *options};
	walker->code = code_open(process);
	walker->runtimes = runtimes_open(process, &options->runtimes);
	return walker;
}

struct code *walker_code(const struct walker *walker)
{
	return walker->code;
}

struct runtimes *walker_runtimes(const struct walker *walker)
{
	return walker->runtimes;
}

void walker_announce(const struct walker *walker)
{
	for (unsigned interrupted = 0; interrupted < COUNT_OF(walker->recipes); interrupted++) {
		const struct map *recipes = &walker->recipes[interrupted];
		for (size_t i = 0; i < recipes->room; i++) {
			const struct recipe *recipe = recipes->entries[i].value;
			if (recipe && (interrupted || recipe->behind_call))
				debug_info_expect(walker->process, recipes->entries[i].key - !interrupted, false);
		}
	}
	debug_info_inflate_ahead(walker->process);
}

static bool may_keep_registers(struct walker *walker)
{
	if (walker->register_sets == LIMIT_REGISTER_SETS)
		warnings_add(walker->process->warnings,
			     "past the limit of %d frames, none keeps its registers or shows variables",
			     LIMIT_REGISTER_SETS);
	return walker->register_sets++ < LIMIT_REGISTER_SETS;
}

static bool can_be_replayed(const struct walk *walk)
{
	size_t index = walk->stack.frames.count;

	return index >= REPLAY_FIRST_FRAME && index % REPLAY_DISTANCE && !walk->walker->arch->stepper &&
	       walk->cursor->method != METHOD_SCAN;
}

static struct frame frame_at_cursor(const struct walk *walk)
{
	struct walker *walker = walk->walker;
	const struct cursor *cursor = walk->cursor;
	const struct registers *registers = &cursor->registers;
	unsigned sp = walker->arch->machine.sp;
	struct frame frame = {
		.pc = registers->pc,
		.sp = register_set_has(&registers->known, sp) ? registers->value[sp] : 0,
		.method = (uint8_t)cursor->method,
		.after_gap = cursor->after_gap,
		/* No call precedes a trampoline. */
		.exact_pc = registers->interrupted || (cursor->recipe && cursor->recipe->trampoline),
	};

	if (walker->arch->stepper)
		frame.bsp = registers->value[walker->arch->stepper->bsp];
	bool wanted = registers->interrupted || (walker->options.keep_registers && !can_be_replayed(walk)) ||
		      (cursor->recipe && cursor->recipe->tables.needs_registers);
	if (!walk->lean && (!walk->stack.frames.count || (wanted && may_keep_registers(walker)))) {
		frame.state = arena_new(walker->process->arena, struct frame_state);
		frame.state->registers = *registers;
		for (size_t i = 0; i < COUNT_OF(cursor->doubtful.bits); i++)
			frame.state->registers.known.bits[i] &= ~cursor->doubtful.bits[i];
	}
	return frame;
}

/* Where a step by a frame record has lost sp, the floor tells frames apart. */
static bool comes_again(const struct walk *walk, const struct frame *frame, const struct frame *earlier, uint64_t floor)
{
	bool has_sp = register_set_has(&walk->cursor->registers.known, walk->walker->arch->machine.sp);

	return frame->pc == earlier->pc && frame->sp == earlier->sp && frame->bsp == earlier->bsp &&
	       (has_sp || frame->bsp || (floor && floor == walk->cursor->floor));
}

/* A step by tables may change stacks, so sp need not rise. Returns why the frame cannot be believed, or NULL. */
static const char *check_progress(struct walk *walk, const struct frame *frame, const struct step *step)
{
	const struct stack *stack = &walk->stack;

	walk->steps_without_memory = step->from_memory ? 0 : walk->steps_without_memory + 1;
	if (walk->steps_without_memory > MAX_STEPS_WITHOUT_MEMORY ||
	    comes_again(walk, frame, vec_last(&stack->frames), walk->last_floor) ||
	    comes_again(walk, frame, &stack->frames.at[walk->landmark], walk->landmark_floor))
		return "the walk goes in a circle";
	if (deadline_passed && stack->frames.count >= MAX_LATE_FRAMES)
		return "the time is up (--timeout)";
	walk->last_floor = walk->cursor->floor;
	if (stack->frames.count > 2 * walk->landmark) {
		walk->landmark = stack->frames.count;
		walk->landmark_floor = walk->last_floor;
	}
	if (++walk->walker->frame_count >= LIMIT_FRAMES)
		return arena_printf(walk->walker->process->arena, "the core has more frames than the limit of %d",
				    LIMIT_FRAMES);
	return NULL;
}

/* Moves the cursor to the caller, if there is one to be found. */
static struct step step_out(struct walk *walk)
{
	struct walker *walker = walk->walker;
	const struct stepper *stepper = walker->arch->stepper;
	struct cursor *callee = walk->cursor, *caller = walk->spare;

	if (stepper)
		return stepper->step(walk->stepper_state, walker->options.methods, &callee->registers, &callee->method);
	struct step step = chain_step(walker, callee, caller);
	if (step.result == STEP_DONE && caller->after_gap && !walk->gap)
		walk->gap = "the frame pointer passes over a function that keeps none";
	walk->damaged |= step.result == STEP_FAILED && callee->recipe->tables.row && !walker->process->missing_size;
	if (step.result == STEP_FAILED && (walker->wary || !walk->damaged) && !walk->of_task &&
	    scan_stack(walker, callee, caller)) {
		if (caller->after_gap && !walk->gap)
			walk->gap = step.reason;
		step = (struct step){.result = STEP_DONE, .from_memory = true};
	}
	walk->cursor = caller;
	walk->spare = callee;
	return step;
}

static void finish(struct walk *walk, struct step step)
{
	struct stack *stack = &walk->stack;

	stack->end = step.result == STEP_OUTERMOST ? "outermost frame" : step.reason;
	stack->complete = step.result == STEP_OUTERMOST && !walk->gap;
	if (step.result == STEP_OUTERMOST && walk->gap)
		stack->end =
			arena_printf(walk->walker->process->arena, "outermost frame, beyond a gap where %s", walk->gap);
}

/* Adds the caller of the last frame, or ends the stack. */
static void extend(struct walk *walk)
{
	const struct stepper *stepper = walk->walker->arch->stepper;
	const struct trampoline *trampoline = stepper ? stepper->signal_frame : walk->cursor->recipe->trampoline;
	struct frame *callee = vec_last(&walk->stack.frames);
	struct step step = step_out(walk);

	if (step.result != STEP_DONE) {
		finish(walk, step);
		return;
	}
	if (callee->state)
		callee->state->cfa = step.cfa;
	struct frame frame = frame_at_cursor(walk);
	if (frame.method == METHOD_SIGNAL && frame.state) {
		callee->exact_pc = true;
		frame.state->trampoline = trampoline;
		frame.state->trampoline_sp = callee->sp;
	}
	walk->stack.end = check_progress(walk, &frame, &step);
	if (walk->stack.end)
		walk->damaged = true;
	else
		vec_push(walk->walker->process->arena, &walk->stack.frames, frame);
}

/* How many frames may follow before one needs more than a stride gives it. */
static size_t stride_room(const struct walk *walk)
{
	const struct walker *walker = walk->walker;
	size_t count = walk->stack.frames.count, room = walk->stack.frames.room - count;

	if (walker->arch->stepper || deadline_passed || vec_last(&walk->stack.frames)->state ||
	    walker->frame_count >= LIMIT_FRAMES)
		return 0;
	if (walker->options.keep_registers && !walk->lean)
		room = count < REPLAY_FIRST_FRAME
			       ? 0
			       : (size_t)min_u64(room, REPLAY_DISTANCE - 1 - (count - 1) % REPLAY_DISTANCE);
	return (size_t)min_u64(room, LIMIT_FRAMES - 1 - walker->frame_count);
}

/* Adds the plain frames that follow, and notes what check_progress() would have. */
static void extend_by_stride(struct walk *walk)
{
	struct stack *stack = &walk->stack;
	size_t room = stride_room(walk);
	size_t added = room ? stride_out(walk->walker, walk->cursor, stack->frames.at[walk->landmark].sp,
					 stack->frames.at + stack->frames.count, room)
			    : 0;

	if (!added)
		return;
	stack->frames.count += added;
	walk->walker->frame_count += added;
	walk->steps_without_memory = 0;
	walk->last_floor = walk->cursor->floor;
	while (2 * walk->landmark + 1 < stack->frames.count) {
		walk->landmark = 2 * walk->landmark + 1;
		walk->landmark_floor = stack->frames.at[walk->landmark].sp;
	}
}

static void extend_to_end(struct walk *walk)
{
	while (!walk->stack.end) {
		extend_by_stride(walk);
		extend(walk);
	}
}

static struct stack walk_from(struct walker *walker, const struct thread *thread, const struct registers *registers,
			      bool *damaged)
{
	struct cursor cursors[2] = {{.registers = *registers}};
	struct walk walk = {.walker = walker, .cursor = &cursors[0], .spare = &cursors[1]};

	if (walker->arch->stepper)
		walk.stepper_state = walker->arch->stepper->begin(walker->process, thread, &walk.cursor->registers);
	else
		cursor_start(walker, walk.cursor, METHOD_REGISTERS);
	walk.stack.frames.room = USUAL_DEPTH;
	walk.stack.frames.at = arena_resize(walker->process->arena, NULL, USUAL_DEPTH, sizeof(struct frame));
	vec_push(walker->process->arena, &walk.stack.frames, frame_at_cursor(&walk));
	extend_to_end(&walk);
	*damaged = walk.damaged;
	return walk.stack;
}

/* qemu-user leaves the mode out of the pc. */
static bool is_alternate_code(struct process *process, uint64_t pc)
{
	struct module *module = module_at(process, pc);
	const struct code_symbol *symbol = module ? symbols_at(process, module, pc) : NULL;

	return symbol ? symbol->alternate_mode : module && pc % arch_of(process)->decoder->alignment;
}

struct stack walk_thread(struct walker *walker, const struct thread *thread)
{
	struct process *process = walker->process;
	size_t frames_before = walker->frame_count;
	struct registers registers;
	bool damaged;

	if (!walker->arch)
		return (struct stack){
			.end = arena_printf(process->arena, "%s is not supported", machines_describe(process))};
	if (!thread_registers(process, thread, walker->options.keep_registers, &registers))
		return (struct stack){.end = thread->absence ?: "the thread's registers are cut short"};
	/* The kernel clears both for the workers of io_uring, and a thread that got there by itself has crashed. */
	if (!registers.pc && !registers.value[process->machine->sp] && thread != process->threads.at)
		return (struct stack){.complete = true,
				      .end = "a thread of the kernel's, which has no stack in the process"};
	if (process->machine->mode_symbol_bit)
		registers.alternate_mode |= is_alternate_code(process, registers.pc);
	struct stack stack = walk_from(walker, thread, &registers, &damaged);
	if (!damaged || walker->arch->stepper || walker->frame_count >= LIMIT_FRAMES)
		return stack;

	/* What overwrote the stack may have been other return addresses, which tables follow for a while. Checking
	 * every call finds where that began. A sound stack is spared the check, which costs time and can misjudge code
	 * that patches itself. */
	arena_release(process->arena, stack.frames.at);
	walker->frame_count = frames_before;
	walker->wary = true;
	stack = walk_from(walker, thread, &registers, &damaged);
	walker->wary = false;
	return stack;
}

void walk_task(struct walker *walker, const struct registers *registers, bool keep_registers, struct stack *stack)
{
	struct cursor cursors[2];
	struct walk walk = {walker,      {.frames = stack->frames}, &cursors[0],
			    &cursors[1], .of_task = true,           .lean = !keep_registers};
	size_t frames_before = walker->frame_count;

	walker->frame_count = walk.stack.frames.count = 0;
	if (!walker->arch || walker->arch->stepper) {
		walk.stack.end = "tasks cannot be walked on this architecture";
	} else {
		cursors[0].registers = cursors[1].registers = *registers;
		cursor_start(walker, walk.cursor, METHOD_REGISTERS);
		vec_push(walker->process->arena, &walk.stack.frames, frame_at_cursor(&walk));
	}
	extend_to_end(&walk);
	walker->frame_count = frames_before;
	*stack = walk.stack;
}
