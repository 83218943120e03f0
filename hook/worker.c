#include "hook/worker.h"

#include "core/input/input.h"
#include "core/sources.h"
#include "hook/channel.h"
#include "hook/packer.h"
#include "hook/sandbox.h"
#include "hook/shorten.h"
#include "hook/worker_requests.h"
#include "locate/locate.h"
#include "report/build/build.h"
#include "report/build/slim_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	STREAM_BUDGET = 16 << 20, /* what is kept lies in memory, since the disk may be full */
	LEAST_SPOOL_ROOM = 8 * STREAM_BUDGET,
	READER_MEMORY = 256 << 20, /* besides the walk's */
	REPORTS_IN_QUOTA = 64,     /* at least */
	LEAST_REPORT_ROOM = 1 << 20,
	LEAST_FRAME_SIZE = 128, /* in JSON */
	MOST_FRAMES = 1 << 20,  /* of one stack */
	LEAST_FRAMES = 16,
	EXIT_OUT_OF_MEMORY = 3,
	EXIT_TOLD = 4, /* the outcome has the reason */
};

static volatile sig_atomic_t read_timed_out;

static void tell(struct worker *worker)
{
	channel_ask(worker->socket, &(struct request){.type = REQUEST_OUTCOME},
		    (struct bytes){(const uint8_t *)&worker->outcome, sizeof worker->outcome});
}

static void set_cause(struct worker *worker, const char *cause)
{
	snprintf(worker->outcome.cause, sizeof worker->outcome.cause, "%s", cause);
}

/* Standard output is /dev/null, so the stream ends and the kernel lets the crashed process go. */
static void end_stream(void)
{
	dup2(STDOUT_FILENO, STDIN_FILENO);
}

static void release_process(void)
{
	struct stat status;

	if (fstat(STDIN_FILENO, &status) == 0 && !S_ISREG(status.st_mode))
		end_stream();
}

static void on_read_timeout(int number)
{
	(void)number;
	read_timed_out = true;
	end_stream();
}

static void tap(void *packer, struct bytes bytes)
{
	packer_put(packer, bytes.data, bytes.size);
}

static struct byte_source *read_stream(struct worker *worker, struct error *error)
{
	struct input_options options = {.spool_fd = worker->spool,
					.reread_fd = worker->reread,
					.spool_room = max_u64(worker->settings->walk_memory, LEAST_SPOOL_ROOM),
					.way_to_spool = "--keep=full followed by corewalk --spool",
					.budget = STREAM_BUDGET,
					.find_machine = arch_find_machine};

	if (worker->settings->keep == KEEP_FULL && worker->crash->limit) {
		options.tap = tap;
		options.tap_context =
			packer_open(worker->arena, worker->outputs.full,
				    (struct packer_limits){worker->crash->limit, worker->outputs.full_room});
	}
	signal(SIGALRM, on_read_timeout);
	alarm((unsigned)worker->settings->read_timeout);
	struct byte_source *source =
		input_from_descriptor(worker->arena, STDIN_FILENO, &options, &worker->warnings, error);
	alarm(0);
	if (!source || !source->lost.count)
		release_process();

	if (read_timed_out)
		warnings_add(&worker->warnings, "the core had not ended after %" PRIu64 " s (read-timeout)",
			     worker->settings->read_timeout);
	const char *failure = options.tap ? packer_finish(options.tap_context) : NULL;
	if (failure)
		warnings_add(&worker->warnings, "the full core is not kept: %s", failure);
	else if (options.tap && source && source->size)
		worker->outcome.has_full = true;
	return source;
}

/* Beside a full core too, since the store may turn out to have no room for that. */
static bool wants_slim(const struct worker *worker)
{
	return worker->settings->keep != KEEP_NONE;
}

static struct packer *open_slim(struct worker *worker)
{
	return packer_open(worker->arena, worker->outputs.slim,
			   (struct packer_limits){worker->crash->limit, UINT64_MAX});
}

/* Returns why there is no core at all, or NULL. */
static const char *finish_slim(struct worker *worker, struct packer *packer)
{
	const char *failure = packer_finish(packer);

	worker->outcome.has_slim = !failure;
	return worker->outcome.has_full ? NULL : failure;
}

static const char *save_slim(struct worker *worker, struct slim slim)
{
	struct packer *packer = open_slim(worker);

	slim_write(&slim, (struct slim_output){packer_put, packer});
	return finish_slim(worker, packer);
}

/* Without a report to choose by, every page that the stream kept. */
static struct slim all_pages(struct worker *worker)
{
	struct slim slim = {.process = worker->process};

	worker->core->spare = NULL;
	slim_keep(&slim, 0, 0, UINT64_MAX);
	return slim;
}

/* Of a core that does not open, the start as it came. */
static void save_start(struct worker *worker, struct byte_source *source)
{
	struct bytes start = byte_source_load(worker->arena, source, 0, STREAM_BUDGET);
	struct packer *packer = open_slim(worker);

	packer_put(packer, start.data, start.size);
	finish_slim(worker, packer);
}

static uint64_t size_of_file(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* Shortens the report until its two forms together take a small part of the quota. */
static bool write_reports(struct worker *worker, struct report *report)
{
	const struct outputs *outputs = &worker->outputs;
	uint64_t room = max_u64(worker->settings->quota / REPORTS_IN_QUOTA, LEAST_REPORT_ROOM);

	for (size_t most = MOST_FRAMES;; most /= 4) {
		bool last = most <= LEAST_FRAMES;
		if (shorten_report(worker->arena, report, most) > room / LEAST_FRAME_SIZE && !last)
			continue;
		if (!outputs_write_reports(worker->arena, outputs, report))
			return false;
		if (last || size_of_file(outputs->json) + size_of_file(outputs->text) <= room)
			return true;
	}
}

static void walk(void *data)
{
	struct worker *worker = data;
	struct process *process = worker->process;
	struct build_options options = {.core_path = "-",
					.walk.methods = METHODS_ALL,
					.fold = true,
					.modules = true,
					.walk.runtimes.perf_map_folder = "/tmp/"};
	struct error error;
	struct report *report = build_report(process, &options, &error);

	if (!report) {
		set_cause(worker, error.text);
		return;
	}
	request_add_facts(worker, report);
	const char *failure = wants_slim(worker) ? save_slim(worker, process->machine ? slim_pages(process, report)
										      : all_pages(worker))
						 : NULL;
	if (failure)
		vec_push(worker->arena, &report->warnings, arena_printf(worker->arena, "no core is kept: %s", failure));
	if (!write_reports(worker, report)) {
		set_cause(worker, arena_printf(worker->arena, "cannot write the report: %s", strerror(errno)));
		return;
	}
	set_cause(worker, report->crash.summary);
	if (report->crash.signature)
		snprintf(worker->outcome.signature, sizeof worker->outcome.signature, "%s", report->crash.signature);
	worker->outcome.walked = true;
}

static _Noreturn void be_walker(struct worker *worker)
{
	if (!arena_run(worker->arena, walk, worker))
		_exit(EXIT_OUT_OF_MEMORY);
	tell(worker);
	_exit(worker->outcome.walked ? EXIT_SUCCESS : EXIT_TOLD);
}

/* "" if the walker has told why itself, and NULL if it did not fail. */
static const char *walk_in_child(struct worker *worker, const struct sandbox *sandbox)
{
	const struct settings *settings = worker->settings;
	pid_t child = sandbox_fork(sandbox, settings->walk_memory, (unsigned)settings->walk_timeout);
	int status;

	if (child == 0)
		be_walker(worker);
	if (child < 0 || waitpid(child, &status, 0) < 0)
		return arena_printf(worker->arena, "the walk did not start: %s", strerror(errno));
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
		return arena_printf(worker->arena, "the walk took more than %" PRIu64 " s (walk-timeout)",
				    settings->walk_timeout);
	if (WIFSIGNALED(status))
		return arena_printf(worker->arena, "the walk died of signal %d", WTERMSIG(status));
	if (WEXITSTATUS(status) == EXIT_TOLD)
		return "";
	return WEXITSTATUS(status) ? "the walk ran out of memory (walk-memory)" : NULL;
}

static bool confine(struct worker *worker, struct sandbox *sandbox, struct error *error)
{
	const struct outputs *outputs = &worker->outputs;
	uint64_t memory = worker->settings->walk_memory + READER_MEMORY;
	int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	worker->spool = outputs_memory_file(worker->arena);
	worker->reread = outputs_memory_file(worker->arena);
	if (worker->spool < 0 || worker->reread < 0 || nothing < 0 || dup2(nothing, STDOUT_FILENO) < 0)
		return error_set(error, "cannot prepare the walk: %s", strerror(errno));
	int kept[] = {worker->socket, outputs->json, outputs->text, outputs->slim,
		      outputs->full,  worker->spool, worker->reread};
	return sandbox_enter(sandbox, kept, COUNT_OF(kept),
			     (struct sandbox_limits){memory, max_u64(memory, outputs->full_room)}, error);
}

static bool open_core(struct worker *worker, struct error *error)
{
	struct files files = {.open = request_file, .context = worker};
	struct process_options options = {arch_find_machine, locate_start(worker->arena, &files), .record_pages = true};
	struct byte_source *source = worker->core = read_stream(worker, error);

	worker->process = source ? process_open(worker->arena,
						sources_open(worker->arena, &(struct source_request){.bytes = source}),
						&options, &worker->warnings, error)
				 : NULL;
	if (!worker->process && source && source->size && wants_slim(worker))
		save_start(worker, source);
	return worker->process;
}

static void read_and_walk(void *data)
{
	struct worker *worker = data;
	struct sandbox sandbox;
	struct error error;

	channel_ask(worker->socket, &(struct request){.type = REQUEST_START}, (struct bytes){0});
	if (!confine(worker, &sandbox, &error) || !open_core(worker, &error)) {
		set_cause(worker, error.text);
		return;
	}
	if (worker->process->name)
		snprintf(worker->outcome.name, sizeof worker->outcome.name, "%s", worker->process->name);
	request_facts(worker);
	if (!worker->core->lost.count || worker->core->spare || !request_memory(worker))
		release_process();

	const char *failure = walk_in_child(worker, &sandbox);
	if (!failure)
		_exit(EXIT_SUCCESS);
	release_process();
	set_cause(worker, failure);
	if (wants_slim(worker))
		save_slim(worker, all_pages(worker));
}

void worker_run(struct worker *worker)
{
	worker->warnings.arena = worker->arena;
	if (!arena_run(worker->arena, read_and_walk, worker))
		set_cause(worker, "reading the core ran out of memory");
	tell(worker);
	_exit(EXIT_SUCCESS);
}
