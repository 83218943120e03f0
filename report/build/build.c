#include "report/build/build.h"

#include "base/deadline.h"
#include "cause/cause.h"
#include "process/machines.h"
#include "process/signals.h"
#include "process/stack_tops.h"
#include "report/build/answers.h"
#include "report/build/fold.h"
#include "report/build/frames.h"
#include "report/build/heap.h"
#include "report/build/modules.h"
#include "report/build/origin_arguments.h"
#include "report/build/script_frames.h"
#include "report/build/sites.h"
#include "report/build/source.h"
#include "report/build/tasks.h"
#include "report/build/variables.h"
#include "symbolize/debug_info.h"
#include "unwind/tail_calls.h"

#include <inttypes.h>

enum {
	MANY_THREADS = 8
};

static void describe_process(struct builder *builder)
{
	const struct process *process = builder->process;
	struct report *report = builder->report;

	report->core.path = builder->options->core_path;
	report->core.time = builder->options->core_time;
	report->crash.has_signal_code = process->signal.detailed;
	report->crash.signal_code = signals_own_code(process, process->signal.code);
	const struct other_machine *other = machines_other(process);
	report->core.arch = process->machine ? process->machine->name : other ? other->name : NULL;
	report->core.word_size = process->encoding.word;
	report->core.big_endian = process->encoding.big_endian;
	report->core.truncated = process->missing_size > 0;
	report->process.pid = (struct report_number){process->has_ids, (uint32_t)process->pid};
	report->process.uid = (struct report_number){process->has_ids && process->uid != PROCESS_NO_UID, process->uid};
	report->process.name = process->name;
	report->process.command_line = process->command_line;
	report->process.executable = process->executable ? process->executable->path : NULL;
	if (!process->machine)
		warnings_add(process->warnings, "%s (%u-bit, %s-endian) is not supported, so there are no stacks",
			     machines_describe(process), process->encoding.word * 8u,
			     process->encoding.big_endian ? "big" : "little");
}

static const char *list_threads(const struct process *process)
{
	enum {
		MAX_LISTED = 20
	};
	const char *text = "";

	for (size_t i = 0; i < process->threads.count && i < MAX_LISTED; i++)
		text = arena_printf(process->arena, "%s%s%" PRId32, text, i ? ", " : "", process->threads.at[i].tid);
	if (process->threads.count > MAX_LISTED)
		text = arena_printf(process->arena, "%s and %zu more", text, process->threads.count - MAX_LISTED);
	return text;
}

/* Past the deadline, what is left to do is done by symbols alone. */
static void watch_deadline(struct builder *builder)
{
	if (!deadline_passed || builder->options->symbolize.names_only)
		return;
	struct build_options *late = arena_copy(builder->arena, builder->options, sizeof *late);
	late->symbolize.names_only = true;
	late->args = late->locals = late->source = late->origin_details = false;
	builder->options = late;
	warnings_add(builder->process->warnings,
		     "the time is up (--timeout), so lines, variables and frames may be missing");
}

static bool check_selection(const struct process *process, const struct build_options *options, struct error *error)
{
	vec_each (tid, &options->tids) {
		bool exists = false;
		vec_each (thread, &process->threads)
			exists |= thread->tid == *tid;
		if (!exists)
			return error_set(error, "the core has no thread %" PRId32 "; it has %s", *tid,
					 list_threads(process));
	}
	if (options->crashed_thread && cause_is_snapshot(process))
		return error_set(error, "no thread crashed: the core is a snapshot of a live process");
	return true;
}

static bool is_wanted(const struct build_options *options, const struct report_thread *thread)
{
	vec_each (tid, &options->tids)
		if (*tid == thread->tid)
			return true;
	return options->crashed_thread ? thread->crashed : !options->tids.count;
}

static int compare_tasks(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return compare_u64((uint32_t)a->report.tid, (uint32_t)b->report.tid)
		       ?: (a->thread > b->thread) - (a->thread < b->thread);
}

/* A further thread mostly waits in the C library, and has frames far into its DWARF, which takes longer to inflate than
 * all the rest of a report. */
static void begin_inflating(const struct builder *builder)
{
	const struct build_options *options = builder->options;
	struct process *process = builder->process;
	struct registers registers;

	if (process->threads.count > 1 && process->machine && !options->symbolize.names_only &&
	    !options->crashed_thread && !options->tids.count &&
	    thread_registers(process, &process->threads.at[1], false, &registers))
		debug_info_begin_inflating(process, registers.pc);
}

static void walk_threads(struct builder *builder)
{
	const struct process *process = builder->process;

	vec_each (thread, &process->threads) {
		bool first = thread == process->threads.at;
		struct task task = {.thread = thread,
				    .report = {.tid = thread->tid,
					       .name = thread->name,
					       .crashed = first && !cause_is_snapshot(process)}};
		task.wanted = is_wanted(builder->options, &task.report);
		if (!task.wanted && !first && !cause_needs_all_threads(process))
			continue;
		task.stack = walk_thread(builder->walker, thread);
		vec_push(builder->arena, &builder->tasks, task);
		/* The second thread's outermost frames are as far in the C library's DWARF as most others will be. */
		if (builder->tasks.count == 2 && process->threads.count >= MANY_THREADS &&
		    !builder->options->symbolize.names_only)
			walker_announce(builder->walker);
	}
	if (builder->tasks.count > 2)
		qsort(builder->tasks.at + 1, builder->tasks.count - 1, sizeof(struct task), compare_tasks);
}

static void add_thread(struct builder *builder, struct task *task)
{
	const struct build_options *options = builder->options;

	frames_trim(builder, &task->report);
	if (options->fold)
		fold_cycles(builder, &task->report);
	if (options->args || options->locals)
		variables_add(builder, task);
	if (options->origin_details && !options->args)
		origin_arguments_add(builder, task);
	if (options->registers)
		frames_add_registers(builder, task);
	vec_push(builder->arena, &builder->report->threads, task->report);
}

/* The cause is sought among the variables of the frame that faulted. */
static void announce(const struct builder *builder)
{
	if (builder->tasks.count && builder->tasks.at->stack.frames.count)
		debug_info_expect(builder->process, builder->tasks.at->stack.frames.at->pc, true);
	walker_announce(builder->walker);
}

static void find_cause(struct builder *builder)
{
	struct inquiry inquiry = {builder->arena,  builder->process, builder->runtimes, builder->walker,
				  &builder->tasks, &builder->sites,  builder->report,   NULL};

	cause_find(&inquiry, !builder->options->no_signature);
	builder->culprit = inquiry.culprit;
}

/* The cause may lie in a script even if none is to be shown. */
static void find_cause_with_scripts(struct builder *builder)
{
	bool hidden = builder->options->symbolize.names_only;
	size_t count = builder->tasks.count;

	if (hidden)
		builder->tasks.count = !deadline_passed && !cause_is_snapshot(builder->process);
	script_frames_add(builder);
	builder->tasks.count = count;
	find_cause(builder);
	if (hidden)
		builder->tasks.at->report.frames = builder->tasks.at->native;
}

static struct report *build(struct process *process, const struct build_options *options, struct error *error)
{
	struct builder builder = {.arena = process->arena, .process = process, .options = options};
	struct walk_options walk = options->walk;

	if (!check_selection(process, options, error))
		return NULL;
	walk.keep_registers =
		options->args || options->locals || options->origin_details || options->questions.expressions.count;
	symbolize_start(process, &options->symbolize);
	builder.report = arena_new(process->arena, struct report);
	builder.walker = walker_open(process, &walk);
	builder.runtimes = walker_runtimes(builder.walker);
	builder.tail_calls = tail_calls_open(builder.walker);
	describe_process(&builder);

	if (!options->crashed_thread && !options->tids.count)
		stack_tops_start(process);
	begin_inflating(&builder);
	walk_threads(&builder);
	watch_deadline(&builder);
	options = builder.options;
	if (!options->symbolize.names_only)
		announce(&builder);
	if (!options->symbolize.names_only && methods_have(walk.methods, METHOD_TAIL_CALL))
		vec_each (task, &builder.tasks)
			tail_calls_insert(builder.tail_calls, &task->stack);
	struct sites *sites = sites_build(&builder, &builder.tasks);
	vec_each (task, &builder.tasks)
		frames_build(&builder, sites, task);
	find_cause_with_scripts(&builder);
	watch_deadline(&builder);
	options = builder.options;
	if (options->source)
		source_add(&builder);
	else if (options->origin_details)
		source_add_origin(&builder);
	if (!answers_add(&builder, error))
		return NULL;
	if (options->heap)
		heap_add(&builder);
	if (!options->no_tasks && !options->symbolize.names_only && !options->tids.count && !options->crashed_thread)
		tasks_add(&builder);

	vec_each (task, &builder.tasks)
		if (task->wanted)
			add_thread(&builder, task);
	if (options->fold && !options->registers && !options->args && !options->locals)
		fold_threads(&builder);
	modules_finish(&builder);
	vec_each (line, &process->warnings->lines)
		vec_push(process->arena, &builder.report->warnings, *line);
	return builder.report;
}

struct report *build_report(struct process *process, const struct build_options *options, struct error *error)
{
	struct report *report = build(process, options, error);

	if (!report || options->walk.methods == METHODS_ALL || deadline_passed)
		return report;
	/* Fewer methods shorten the stacks that are shown, but the cause is what all of them find. */
	struct build_options plain = {.walk = {.methods = METHODS_ALL, .runtimes = options->walk.runtimes},
				      .symbolize = options->symbolize,
				      .no_tasks = true,
				      .no_signature = options->no_signature};
	cause_adopt(process->arena, report, &build(process, &plain, error)->crash);
	return report;
}
