#include "cmd/batch.h"

#include "cmd/on_demand.h"
#include "cmd/program.h"
#include "report/format/escape.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	WINDOW = 64, /* cores that may be done while an earlier one is not */
	CHUNK_SIZE = 64 << 10,
};

struct job {
	pid_t child;        /* 0 once it has ended */
	int status;         /* as waitpid() gives it */
	int failure;        /* the errno for which it did not start, or 0 */
	int output, errors; /* files in memory */
};

struct progress {
	const struct batch *batch;
	struct job jobs[WINDOW];
	size_t started, printed, running;
	bool shown; /* on a terminal */
	int worst;
	struct writer out, errors;
};

static size_t count_processors(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

static void start(struct progress *progress)
{
	const struct batch *batch = progress->batch;
	const char *core = batch->cores->at[progress->started];
	struct job *job = &progress->jobs[progress->started++ % WINDOW];

	*job = (struct job){.output = memfd_create("output", MFD_CLOEXEC),
			    .errors = memfd_create("errors", MFD_CLOEXEC)};
	pid_t child = job->output < 0 || job->errors < 0 ? -1 : fork();
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		dup2(job->output, STDOUT_FILENO);
		dup2(job->errors, STDERR_FILENO);
		_exit(batch->walk(batch->context, core));
	}
	job->failure = child < 0 ? errno : 0;
	job->child = child < 0 ? 0 : child;
	progress->running += child > 0;
}

static void await_one(struct progress *progress)
{
	int status;
	pid_t child = wait(&status);

	for (size_t i = 0; i < WINDOW && child > 0; i++) {
		if (progress->jobs[i].child != child)
			continue;
		progress->jobs[i].child = 0;
		progress->jobs[i].status = status;
		progress->running--;
	}
}

static void pass_on(int fd, struct writer *out)
{
	char chunk[CHUNK_SIZE];
	off_t offset = 0;

	for (ssize_t got; (got = pread(fd, chunk, sizeof chunk, offset)) > 0; offset += got)
		writer_bytes(out, chunk, (size_t)got);
	close(fd);
	writer_flush(out);
}

static void print_next(struct progress *progress)
{
	const struct batch *batch = progress->batch;
	const char *core = batch->cores->at[progress->printed];
	const struct job *job = &progress->jobs[progress->printed++ % WINDOW];
	int status = !job->failure && WIFEXITED(job->status) ? WEXITSTATUS(job->status) : EXIT_NO_REPORT;

	if (progress->shown)
		fputs("\r\033[K", stderr);
	if (batch->headings && status < EXIT_NO_REPORT) {
		writer_text(&progress->out, writer_position(&progress->out) ? "\n==> " : "==> ");
		escape_text(&progress->out, core);
		writer_text(&progress->out, " <==\n");
	}
	pass_on(job->output, &progress->out);
	pass_on(job->errors, &progress->errors);
	if (job->failure || WIFSIGNALED(job->status))
		program_complain(core, job->failure ? strerror(job->failure) : strsignal(WTERMSIG(job->status)));
	progress->worst = status > progress->worst ? status : progress->worst;
	if (progress->shown && progress->printed < batch->cores->count)
		fprintf(stderr, "%zu of %zu cores", progress->printed, batch->cores->count);
}

int batch_run(const struct batch *batch)
{
	struct progress progress = {.batch = batch, .shown = isatty(STDERR_FILENO)};
	/* One more than that keeps them busy while we print. */
	size_t most = count_processors() + 1;

	if (on_demand_load_usual)
		on_demand_load_usual();
	signal(SIGCHLD, SIG_DFL);
	writer_start(&progress.out, STDOUT_FILENO);
	writer_start(&progress.errors, STDERR_FILENO);
	while (progress.printed < batch->cores->count && !progress.out.failure) {
		if (progress.started < batch->cores->count && progress.running < most &&
		    progress.started - progress.printed < WINDOW)
			start(&progress);
		else if (progress.jobs[progress.printed % WINDOW].child)
			await_one(&progress);
		else
			print_next(&progress);
	}
	return program_finish(&progress.out, progress.worst);
}
