/* CPython: its frames stand before the call of the evaluation loop that runs them. */
#include "arch/arch.h"
#include "base/text.h"
#include "runtime/futex.h"
#include "runtime/python/asyncio.h"
#include "runtime/python/fatal.h"
#include "runtime/python/order.h"
#include "runtime/python/variables.h"

#include <inttypes.h>

enum {
	MAX_WAITING_FRAMES = 5 /* of the C library */
};

enum anchor {
	ANCHOR_LOOP, /* every version has it */
	ANCHOR_FATAL,
};

struct cpython {
	struct process *process;
	struct module *module;
	uint64_t fatal[PYTHON_FATAL_FUNCTIONS];
	bool tried;
	struct python *python; /* or NULL */
	struct python_threads *threads;
};

static void *attach(const struct runtime_host *host)
{
	struct cpython self = {.process = host->process, .module = host->module};

	memcpy(self.fatal, host->anchors + ANCHOR_FATAL, sizeof self.fatal);
	return host->anchors[ANCHOR_LOOP] ? arena_copy(host->process->arena, &self, sizeof self) : NULL;
}

static bool is_readable(struct cpython *self)
{
	if (!self->tried && (self->python = python_open(self->process, self->module)))
		self->threads = python_threads_read(self->python);
	self->tried = true;
	return self->python;
}

static void code_at(void *self, uint64_t address, bool interrupted, unsigned methods, struct runtime_code *code)
{
	(void)interrupted, (void)methods;
	code->needs_registers |= python_fatal_is_near(((struct cpython *)self)->fatal, address);
}

/* A program that has the interpreter linked in goes by another name, and its code is its own. */
static unsigned role_of(void *self, const struct report_site *site)
{
	const struct module *interpreter = ((struct cpython *)self)->module;
	const struct report_module *module = site->module;

	if (!module || !module->name)
		return 0;
	bool is_library =
		module->start == interpreter->start
			? text_begins_with(module->name, "python") || text_begins_with(module->name, "libpython")
			: text_begins_with(module->name, "libffi.") ||
				  (module->path && strstr(module->path, "/lib-dynload/"));
	return is_library ? ROLE_LIBRARY : 0;
}

static void describe_thread(struct cpython *self, struct task *task, const struct python_thread *thread)
{
	task->report.name = python_thread_name(self->python, thread) ?: task->report.name;
	if (python_gil_holder(self->python, self->threads, thread->interpreter) == thread)
		task->report.holds = "gil";
}

/* Greenlets cut the chain of frames, and so does 3.9 while generators pass an exception on. A loop that was
 * interrupted may not have linked its frame in yet. */
static void warn_of_empty_loop(struct cpython *self, const struct task *task, const struct python_order *order)
{
	const struct report_frame *last = NULL;

	vec_each (placed, &order->frames) {
		if (!placed->host)
			return;
		last = last && last > placed->host ? last : placed->host;
	}
	vec_each (frame, &task->native)
		if ((!last || frame > last) && python_is_loop(self->process, self->module, frame) &&
		    !task->stack.frames.at[frame->walked].exact_pc)
			return warnings_add(self->process->warnings,
					    "%s: thread %" PRId32
					    " has calls of the interpreter whose Python frames were not found",
					    self->python->version, task->report.tid);
}

static void add_frames(void *cpython, struct task *task, struct frame_sink *out)
{
	struct cpython *self = cpython;
	struct python_order order = {0};

	if (!task->native.count || !is_readable(self))
		return;
	python_order_find(self->python, self->threads, self->module, task, &order);
	vec_each (thread, &order.threads)
		describe_thread(self, task, *thread);
	vec_each (placed, &order.frames) {
		struct script_frame frame =
			python_script_frame(self->python, placed->frame, out->wants_args, out->wants_locals);
		out->add(out, placed->host, &frame);
	}
	warn_of_empty_loop(self, task, &order);
	arena_release(self->process->arena, order.frames.at);
}

/* The address of the futex or the lock that the thread sleeps on, or 0. An emulator's core does not show that a thread
 * is in a system call, but still has the call's first argument in its register. */
static uint64_t awaited_address(const struct process *process, const struct task *task)
{
	const struct registers *registers = task_registers(task, task_frame(task, 0));
	const struct idioms *idioms = process->machine ? arch_of(process)->idioms : NULL;
	struct futex_wait futex;
	uint64_t address;

	if (futex_wait_of(task, &futex))
		return futex.address;
	if (task->report.waits_for)
		return task->report.waits_for->address;
	for (size_t i = 0; registers && idioms && i < task->native.count && i < MAX_WAITING_FRAMES; i++) {
		const char *function = task->native.at[i].site->function;
		if (function && strstr(function, "pthread_cond_timedwait"))
			return registers_get(registers, idioms->arguments[0], &address) ? address : 0;
	}
	return 0;
}

static bool waits_for(void *cpython, const struct task *task, struct wait *wait)
{
	struct cpython *self = cpython;
	uint64_t address = awaited_address(self->process, task);

	if (!address || !self->python || !python_spend(self->python, self->threads->interpreters.count))
		return false;
	vec_each (interpreter, &self->threads->interpreters) {
		if (!python_gil_has_futex(self->python, *interpreter, address))
			continue;
		const struct python_thread *holder = python_gil_holder(self->python, self->threads, *interpreter);
		int32_t owner = holder ? holder->tid : 0;
		*wait = (struct wait){"gil", (*interpreter)->gil, .name = "GIL",
				      .owner = owner == task->report.tid ? 0 : owner};
		return true;
	}
	return false;
}

static void tasks(void *cpython, const struct tasks *threads, struct task_sink *out)
{
	struct cpython *self = cpython;

	(void)threads;
	if (self->python)
		python_list_tasks(self->python, self->threads, self->module, out);
}

static void explain(void *cpython, const struct incident *incident, struct findings *out)
{
	struct cpython *self = cpython;
	const struct report_frame *caller = task_frame(incident->task, incident->ending.end);

	if (!incident->aborted || !caller || incident->ending.broken)
		return;
	/* The interpreter is never the origin, but it is to blame where it aborts: the signature counts from there. */
	if (role_of(self, caller->site))
		findings_add(out, (struct finding){.task = incident->task, .blamed = caller});
	python_fatal_explain(self->process, self->module, incident, out);
}

const struct runtime runtime_python = {
	.name = "python",
	.anchors = (const char *const[]){"PyEval_EvalFrameEx", PYTHON_FATAL_SYMBOLS, NULL},
	.attach = attach,
	.code_at = code_at,
	.role_of = role_of,
	.add_frames = add_frames,
	.waits_for = waits_for,
	.tasks = tasks,
	.explain = explain,
};
