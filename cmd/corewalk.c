#include "cmd/batch.h"
#include "cmd/cut_file.h"
#include "cmd/options.h"
#include "cmd/program.h"
#include "cmd/slim_file.h"
#include "cmd/timeout.h"
#include "core/sources.h"
#include "report/build/rounds.h"

#include <argp.h>
#include <signal.h>
#include <unistd.h>

const char *argp_program_version = "corewalk " PROGRAM_VERSION;

struct run {
	int argc;
	char **argv;
	struct arena arena;
	struct options options;
	struct warnings warnings;
	int status;
	struct writer out;
};

static struct process_source *open_source(struct run *run, struct error *error)
{
	const struct options *options = &run->options;
	struct source_request request = {.pid = options->pid};

	if (!options->pid)
		request.bytes = input_open(&run->arena, options->core, &options->input, &run->warnings, error);
	/* A stream that was cut says so in one of these. */
	if (request.bytes && (request.bytes->fault || run->warnings.lines.count))
		timeout_after_input();
	return request.pid || request.bytes ? sources_open(&run->arena, &request) : NULL;
}

/* NULL after a complaint. */
static const struct report *make_report(struct run *run)
{
	const struct options *options = &run->options;
	struct round_options rounds = {arch_find_machine, &options->files, &options->build, options->slim};
	struct process *process;
	struct error error;
	struct process_source *source = open_source(run, &error);
	const struct report *report = source ? rounds_report(source, &rounds, &run->warnings, &process, &error) : NULL;
	bool slim_failed = report && options->slim && !slim_file_write(process, report, options, &error);

	if (source && source->release)
		source->release(source);
	if (report && !slim_failed)
		return report;
	program_complain(slim_failed ? options->slim : options->core, error.text);
	return NULL;
}

static void report_one(void *data)
{
	struct run *run = data;
	int status = EXIT_SUCCESS;

	timeout_start(run->options.timeout, run->options.core);
	const struct report *report = make_report(run);
	timeout_end();
	if (!report)
		return;
	vec_each (thread, &report->threads)
		if (!thread->complete)
			status = EXIT_INCOMPLETE;
	writer_start(&run->out, STDOUT_FILENO);
	run->options.format->write(&run->arena, report, &run->options.output, &run->out);
	run->status = program_finish(&run->out, status);
}

static void run_to_end(struct run *run, void (*work)(void *))
{
	arena_prepare_heap(&run->arena);
	run->warnings.arena = &run->arena;
	run->status = EXIT_NO_REPORT;
	if (!arena_run(&run->arena, work, run))
		program_complain(run->options.core ? run->options.core : "the command line", "out of memory");
}

static void report_one_of_several(void *data)
{
	struct run *run = data;

	options_set_core(&run->arena, &run->options, run->options.core);
	report_one(run);
}

static int report_in_worker(void *options, const char *core)
{
	struct run run = {.options = *(const struct options *)options};

	run.options.core = core;
	run_to_end(&run, report_one_of_several);
	timeout_end();
	arena_free(&run.arena);
	return run.status;
}

static void work(void *data)
{
	struct run *run = data;
	const struct options *options = &run->options;
	struct error error;

	options_parse(&run->arena, run->argc, run->argv, &run->options);
	const char *bad_folder = files_bad_folder(&options->files, &error);
	if (bad_folder)
		program_complain(bad_folder, error.text);
	else if (options->cores.count)
		run->status = batch_run(&(struct batch){&options->cores, options->format == &format_text,
							report_in_worker, &run->options});
	else
		report_one(run);
}

int main(int argc, char **argv)
{
	static struct run run;

	run.argc = argc;
	run.argv = argv;
	if (!program_fill_descriptors(false))
		return EXIT_NO_REPORT;
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	cut_file_watch();
	run_to_end(&run, work);
	arena_abandon(&run.arena);
	return run.status;
}
