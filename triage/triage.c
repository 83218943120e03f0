#include "triage/triage.h"

#include "triage/cause.h"
#include "triage/fold.h"
#include "triage/frames.h"
#include "triage/modules.h"
#include "triage/python.h"
#include "triage/sites.h"
#include "triage/source.h"
#include "triage/variables.h"
#include "unwind/tail_calls.h"

#include <inttypes.h>

static void describe_process(struct builder *builder)
{
	const struct core *core = builder->core;
	const struct notes *notes = &core->notes;
	struct report *report = builder->report;

	report->core.path = builder->options->core_path;
	report->core.arch = core->machine ? core->machine->name : NULL;
	report->core.word_size = core->encoding.word;
	report->core.big_endian = core->encoding.big_endian;
	report->core.truncated = core->missing_size > 0;
	report->process.pid = (struct report_number){notes->has_process, (uint32_t)notes->pid};
	report->process.uid = (struct report_number){notes->has_process, notes->uid};
	report->process.name = notes->name;
	report->process.command_line = notes->command_line;
	report->process.executable = core->executable ? core->executable->path : NULL;
	if (!core->machine)
		warnings_add(core->warnings,
			     "machine number %u (%u-bit, %s-endian) is not supported, so there are no stacks",
			     core->header.machine, core->encoding.word * 8u,
			     core->encoding.big_endian ? "big" : "little");
}

static bool check_selection(const struct core *core, const struct triage_options *options, struct error *error)
{
	vec_each (tid, &options->tids) {
		bool exists = false;
		vec_each (thread, &core->notes.threads)
			exists |= thread->tid == *tid;
		if (!exists)
			return error_set(error, "the core has no thread %" PRId32, *tid);
	}
	if (options->crashed_thread && cause_is_snapshot(core))
		return error_set(error, "no thread crashed: the core is a snapshot of a live process");
	return true;
}

static bool is_wanted(const struct triage_options *options, const struct report_thread *thread)
{
	vec_each (tid, &options->tids)
		if (*tid == thread->tid)
			return true;
	return options->crashed_thread ? thread->crashed : !options->tids.count;
}

static int compare_subjects(const void *left, const void *right)
{
	const struct thread *a = ((const struct subject *)left)->thread, *b = ((const struct subject *)right)->thread;

	return a->tid != b->tid ? compare_u64((uint32_t)a->tid, (uint32_t)b->tid) : (a > b) - (a < b);
}

static void walk_threads(struct builder *builder)
{
	const struct core *core = builder->core;

	vec_each (thread, &core->notes.threads) {
		bool first = thread == core->notes.threads.at;
		struct subject subject = {.thread = thread,
					  .report = {.tid = thread->tid, .crashed = first && !cause_is_snapshot(core)}};
		subject.wanted = is_wanted(builder->options, &subject.report);
		if (!subject.wanted && !first)
			continue;
		subject.stack = walk_thread(builder->walker, thread);
		vec_push(builder->arena, &builder->subjects, subject);
	}
	if (builder->subjects.count > 2)
		qsort(builder->subjects.at + 1, builder->subjects.count - 1, sizeof(struct subject), compare_subjects);
}

static void add_thread(struct builder *builder, struct subject *subject)
{
	const struct triage_options *options = builder->options;

	frames_trim(builder, &subject->report);
	if (options->fold)
		fold_cycles(builder, &subject->report);
	if (options->args || options->locals)
		variables_add(builder, subject);
	if (options->registers)
		frames_add_registers(builder, subject);
	vec_push(builder->arena, &builder->report->threads, subject->report);
}

struct report *triage_report(struct core *core, const struct triage_options *options, struct error *error)
{
	struct builder builder = {.arena = core->arena, .core = core, .options = options};
	struct walk_options walk = options->walk;

	if (!check_selection(core, options, error))
		return NULL;
	walk.keep_registers = options->args || options->locals;
	walk.core_path = options->core_path;
	symbolize_start(core, &options->symbolize);
	builder.report = arena_new(core->arena, struct report);
	builder.walker = walker_open(core, &walk);
	builder.tail_calls = tail_calls_open(builder.walker);
	describe_process(&builder);

	walk_threads(&builder);
	if (!options->symbolize.names_only && methods_have(walk.methods, METHOD_TAIL_CALL))
		vec_each (subject, &builder.subjects)
			tail_calls_insert(builder.tail_calls, &subject->stack);
	struct sites *sites = sites_build(&builder);
	vec_each (subject, &builder.subjects)
		frames_build(&builder, sites, subject);
	cause_find(&builder);
	if (!options->symbolize.names_only)
		python_add_frames(&builder);
	if (options->source)
		source_add(&builder);

	vec_each (subject, &builder.subjects)
		if (subject->wanted)
			add_thread(&builder, subject);
	if (options->fold && !options->registers && !walk.keep_registers)
		fold_threads(&builder);
	modules_finish(&builder);
	vec_each (line, &core->warnings->lines)
		vec_push(core->arena, &builder.report->warnings, *line);
	return builder.report;
}
