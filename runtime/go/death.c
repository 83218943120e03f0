#include "runtime/go/death.h"

#include "arch/arch.h"
#include "base/text.h"
#include "process/signals.h"
#include "runtime/go/goroutines.h"
#include "runtime/go/library.h"
#include "runtime/go/machines.h"
#include "runtime/go/panics.h"
#include "runtime/go/threads.h"

enum {
	MAX_DYING_FRAMES = 64, /* from a thread's innermost to the one that began to end the process */
	SIGINFO_HEAD_SIZE = 32,
};

/* A thread in runtime.fatalpanic or runtime.fatalthrow. */
struct dying {
	const struct task *task; /* or NULL */
	size_t frame;
	bool panics;
};

static bool is_function(const struct go *go, const struct report_frame *frame, const char *function)
{
	return frame && go_site_is(frame->site, function) &&
	       module_at(go->process, frame->site->pc - 1) == go->table.module;
}

/* Several may be dying at once. One holds a lock, prints its text and raises the signal, and the others wait. */
static struct dying find_dying(const struct go *go, const struct tasks *tasks)
{
	struct dying first = {0};

	vec_each (task, tasks) {
		bool raises = false;
		for (size_t i = 0; i < min_u64(task->native.count, MAX_DYING_FRAMES); i++) {
			const struct report_frame *frame = &task->native.at[i];
			struct dying dying = {task, i, is_function(go, frame, "runtime.fatalpanic")};
			raises |= is_function(go, frame, "runtime.crash");
			if (!dying.panics && !is_function(go, frame, "runtime.fatalthrow"))
				continue;
			if (raises)
				return dying;
			first = first.task ? first : dying;
			break;
		}
	}
	return first;
}

/* The g on whose stack the frame lies, or 0. */
static uint64_t g_of(const struct go *go, const struct task *task, const struct report_frame *frame)
{
	const struct go_convention *convention = go_convention(go->process->header.machine);
	const struct registers *registers = task_registers(task, task_frame(task, 0));
	struct go_thread thread;
	uint64_t hint = 0;

	if (convention && registers)
		registers_get(registers, convention->g, &hint);
	return go_thread_find(go->process, frame->sp, hint, &thread) ? thread.g : 0;
}

/* The handler has left the fault in the g, and made the faulting instruction seem to call sigpanic. */
static bool find_fault(struct go *go, struct dying dying, struct incident *incident)
{
	const struct report_frame *frame;
	size_t index = dying.frame;

	while ((frame = task_frame(dying.task, index++)) && !is_function(go, frame, "runtime.sigpanic"))
		if (!(frame->site->roles & ROLES_OF_MACHINERY))
			return false;
	const struct report_frame *fault = task_frame(dying.task, index);
	const struct go_layout *layout = fault ? go_layout(go) : NULL;
	uint64_t g = layout ? g_of(go, dying.task, frame) : 0;
	if (!g || go_word(go, g, layout->g.sigpc) != fault->site->pc)
		return false;
	incident->task = dying.task;
	incident->frame = index;
	incident->signal = (struct signal_info){.number = (int32_t)go_number(go, g, layout->g.sig, sizeof(uint32_t)),
						.detailed = true,
						.code = (int32_t)go_word(go, g, layout->g.sigcode0),
						.address = go_word(go, g, layout->g.sigcode1)};
	return signals_is_fault(&incident->signal);
}

/* The runtime's handlers all ask for a siginfo_t. */
static bool read_signal(struct process *process, const struct task *task, const struct report_frame *interrupted,
			struct signal_info *signal)
{
	const struct frame_state *state = task->stack.frames.at[interrupted->walked].state;
	uint8_t buffer[SIGINFO_HEAD_SIZE];

	return state && state->trampoline && state->trampoline->has_siginfo &&
	       memory_read(process, state->trampoline_sp + state->trampoline->siginfo_at, buffer, sizeof buffer) ==
		       MEMORY_PRESENT &&
	       signals_parse((struct bytes){buffer, sizeof buffer}, process, signal);
}

/* The thread that takes a fatal signal sends SIGQUIT round, to have each of the others print its stack. */
static bool find_handled_signal(const struct go *go, const struct task *task, struct incident *incident)
{
	struct process *process = go->process;
	bool in_handler = false, found = false;

	for (size_t i = 1; i < min_u64(task->native.count, MAX_DYING_FRAMES); i++) {
		const struct report_frame *callee = &task->native.at[i - 1];
		struct signal_info signal;
		in_handler |= is_function(go, callee, "runtime.sighandler");
		if (!callee->trampoline || callee->site->inlined || !in_handler)
			continue;
		in_handler = false;
		if (!read_signal(process, task, callee + 1, &signal) || !signals_dumps_core(signal.number) ||
		    (signal.number == SIGNAL_QUIT && signals_was_sent(&signal) && signal.sender_pid == process->pid))
			continue;
		incident->task = task;
		incident->frame = i;
		incident->signal = signal;
		found = true;
	}
	return found;
}

static bool has_aborted(const struct process *process)
{
	const struct signal_info *signal = &process->signal;

	return signal->number == SIGNAL_ABRT && (!signal->detailed || signal->sender_pid == process->pid);
}

bool go_first_signal(struct go *go, struct incident *incident)
{
	if (!has_aborted(go->process))
		return false;
	struct dying dying = find_dying(go, incident->tasks);
	if (dying.task && !find_fault(go, dying, incident))
		*incident = (struct incident){.signal = go->process->signal,
					      .tasks = incident->tasks,
					      .task = dying.task,
					      .frame = dying.frame};
	if (dying.task)
		return true;
	vec_each (task, incident->tasks)
		if (find_handled_signal(go, task, incident))
			return true;
	return false;
}

/* The first frame of the program's own; or, on a stack without one, the first outside the runtime. */
static const struct report_frame *find_blamed(struct dying dying)
{
	const struct report_frame *frame, *in_library = NULL;

	for (size_t i = dying.frame; (frame = task_frame(dying.task, i)) && !frame->after_gap; i++) {
		if (frame->site->roles & (ROLES_OF_MACHINERY | ROLE_SYSTEM | ROLE_SUPPORT) || !frame->site->function)
			continue;
		if (!(frame->site->roles & ROLE_LIBRARY))
			return frame;
		in_library = in_library ?: frame;
	}
	return in_library;
}

static const char *fatal_text(const struct go *go, struct dying dying)
{
	const struct report_frame *thrower = task_frame(dying.task, dying.frame + 1);
	const struct report_frame *caller = task_frame(dying.task, dying.frame + 2);

	return caller ? go_fatal_text(go, thrower->sp, caller->sp) : NULL;
}

static void refine_fatal_error(struct go *go, struct finding *finding)
{
	const char *text = finding->message;

	if (strcmp(text, "stack overflow") == 0) {
		finding->kind = "stack-overflow";
		finding->what = "stack overflow";
		finding->details = "the goroutine's stack reached its limit";
	} else if (text_begins_with(text, "all goroutines are asleep")) {
		finding->reason = "deadlock";
		finding->what = "deadlock";
		finding->origin = go_where_first_waits(go);
	} else if (strstr(text, "out of memory") || strstr(text, "cannot allocate memory")) {
		finding->reason = "out-of-memory";
	}
}

static void explain_outside_signal(const struct go *go, const struct incident *incident, struct findings *out)
{
	struct arena *arena = go->process->arena;

	if (signals_was_sent(&incident->signal) && incident->signal.number != SIGNAL_ABRT)
		findings_add(out,
			     (struct finding){.certainty = CERTAINTY_PROVEN,
					      .specificity = SPECIFICITY_RUNTIME,
					      .details = arena_printf(arena, "Go's runtime took its %s, and aborted",
								      signals_name(arena, incident->signal.number))});
}

void go_explain(struct go *go, const struct incident *incident, struct findings *out)
{
	if (!has_aborted(go->process))
		return;
	struct dying dying = find_dying(go, incident->tasks);
	if (!dying.task) {
		explain_outside_signal(go, incident, out);
		return;
	}
	struct finding finding = {
		.certainty = CERTAINTY_PROVEN,
		.specificity = SPECIFICITY_RUNTIME,
		.reason = dying.panics ? "panic" : "fatal-error",
		.message = dying.panics ? go_panic_text(go, g_of(go, dying.task, task_frame(dying.task, dying.frame)))
					: fatal_text(go, dying),
		.task = dying.task,
		.blamed = find_blamed(dying),
	};
	/* Of a fault, the rules for signals have said more than the runtime's text does. */
	if (!incident->caught) {
		finding.kind = "abort";
		finding.what = dying.panics ? "panic" : "fatal error";
		finding.details = finding.message;
	}
	if (finding.message && !dying.panics)
		refine_fatal_error(go, &finding);
	if (!finding.message && go_layout(go))
		go_warn(&go->table, "the text that it died with is damaged, or not in the core");
	findings_add(out, finding);
}
