#include "cmd/options.h"
#include "cmd/program.h"
#include "cmd/slim_file.h"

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

static struct core *open_core(struct run *run, struct error *error)
{
	const struct options *options = &run->options;
	struct core_options core_options = {
		.find_machine = arch_find_machine, .files = options->files, .record_pages = options->slim};
	struct source *source = input_open(&run->arena, options->core, &options->input, &run->warnings, error);

	return source ? core_open(&run->arena, source, &core_options, &run->warnings, error) : NULL;
}

static void work(void *data)
{
	struct run *run = data;
	struct error error;
	int status = EXIT_SUCCESS;

	options_parse(&run->arena, run->argc, run->argv, &run->options);
	const char *bad_folder = files_bad_folder(&run->options.files, &error);
	if (bad_folder) {
		program_complain(bad_folder, error.text);
		return;
	}
	struct core *core = open_core(run, &error);
	const struct report *report = core ? triage_report(core, &run->options.triage, &error) : NULL;
	if (!report) {
		program_complain(run->options.core, error.text);
		return;
	}
	if (run->options.slim && !slim_file_write(core, report, &run->options, &error)) {
		program_complain(run->options.slim, error.text);
		return;
	}
	vec_each (thread, &report->threads)
		if (!thread->complete)
			status = EXIT_INCOMPLETE;
	writer_start(&run->out, STDOUT_FILENO);
	run->options.format->write(&run->arena, report, &run->options.output, &run->out);
	run->status = program_finish(&run->out, status);
}

int main(int argc, char **argv)
{
	static struct run run;

	arena_prepare_heap(&run.arena);
	run.argc = argc;
	run.argv = argv;
	run.warnings.arena = &run.arena;
	run.status = EXIT_NO_REPORT;
	if (!program_fill_descriptors(false))
		return run.status;
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (!arena_run(&run.arena, work, &run))
		program_complain(run.options.core ? run.options.core : "the command line", "out of memory");
	arena_abandon(&run.arena);
	return run.status;
}
