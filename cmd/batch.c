#include "cmd/batch.h"

#include "cmd/program.h"
#include "report/format/escape.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MAX_WINDOW = 64,
	DESCRIPTORS_PER_JOB = 16, /* of the limit: its own two are an eighth of that, and a walk gets the rest */
	CHUNK_SIZE = 64 << 10,
	/* A worker leaves after so many cores, or once it has been so large. */
	WORKER_CORES = 100,
	WORKER_KIB = 64 << 10,
};

struct job {
	bool done;
	int status;
	const char *failure; /* why its worker did not start, or died */
	int output, errors;  /* files in memory, which all workers inherit */
};

struct worker {
	pid_t pid;       /* or 0 */
	int channel;     /* takes the number of a core, and answers with the exit status */
	struct job *job; /* NULL while it is idle */
};

struct progress {
	const struct batch *batch;
	struct job jobs[MAX_WINDOW];
	struct worker workers[MAX_WINDOW];
	size_t window; /* how many cores may be begun before the first of them is printed */
	size_t worker_count, started, printed;
	bool shown; /* on a terminal */
	int worst;
	struct writer out, errors;
};

static size_t count_processors(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

static size_t choose_window(size_t cores)
{
	uint64_t affordable = (uint64_t)sysconf(_SC_OPEN_MAX) / DESCRIPTORS_PER_JOB;

	return (size_t)min_u64(min_u64(cores, MAX_WINDOW), max_u64(affordable, 1));
}

static bool has_been_large(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_SELF, &usage) != 0 || usage.ru_maxrss > WORKER_KIB;
}

/* A worker's exit is its last answer. */
static int serve(const struct progress *progress, int channel)
{
	const struct batch *batch = progress->batch;
	size_t index;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	for (unsigned count = 1; read(channel, &index, sizeof index) == sizeof index; count++) {
		dup2(progress->jobs[index % progress->window].output, STDOUT_FILENO);
		dup2(progress->jobs[index % progress->window].errors, STDERR_FILENO);
		int status = batch->walk(batch->context, batch->cores->at[index]);
		if (count == WORKER_CORES || has_been_large() || write(channel, &status, sizeof status) < 0)
			return status;
	}
	return EXIT_NO_REPORT;
}

static bool start_worker(const struct progress *progress, struct worker *worker)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return false;
	pid_t pid = fork();
	close(ends[pid != 0]);
	if (pid == 0)
		_exit(serve(progress, ends[1]));
	if (pid < 0)
		close(ends[0]);
	else
		*worker = (struct worker){.pid = pid, .channel = ends[0]};
	return pid > 0;
}

/* Returns what waitpid() gives. */
static int reap(struct worker *worker)
{
	int status = 0;

	close(worker->channel);
	waitpid(worker->pid, &status, 0);
	worker->pid = 0;
	return status;
}

static struct worker *idle_worker(struct progress *progress)
{
	for (size_t i = 0; i < progress->worker_count; i++)
		if (!progress->workers[i].job)
			return &progress->workers[i];
	return NULL;
}

static void assign(struct progress *progress, struct worker *worker)
{
	size_t index = progress->started++;
	struct job *job = &progress->jobs[index % progress->window];

	/* A worker that was killed while it was idle has walked nothing. */
	if (worker->pid && write(worker->channel, &index, sizeof index) < 0)
		reap(worker);
	job->done =
		!worker->pid && (!start_worker(progress, worker) || write(worker->channel, &index, sizeof index) < 0);
	job->status = EXIT_NO_REPORT;
	job->failure = job->done ? strerror(errno) : NULL;
	worker->job = job->done ? NULL : job;
}

static void take_answer(struct worker *worker)
{
	struct job *job = worker->job;

	if (read(worker->channel, &job->status, sizeof job->status) != sizeof job->status) {
		int status = reap(worker);
		if (WIFEXITED(status))
			job->status = WEXITSTATUS(status);
		else
			job->failure = strsignal(WTERMSIG(status));
	}
	job->done = true;
	worker->job = NULL;
}

static void await_answers(struct progress *progress)
{
	struct pollfd channels[MAX_WINDOW];

	for (size_t i = 0; i < progress->worker_count; i++)
		channels[i] = (struct pollfd){progress->workers[i].job ? progress->workers[i].channel : -1, POLLIN, 0};
	poll(channels, progress->worker_count, -1);
	for (size_t i = 0; i < progress->worker_count; i++)
		if (channels[i].revents)
			take_answer(&progress->workers[i]);
}

/* Leaves the file empty for the next job. */
static void pass_on(int fd, struct writer *out)
{
	char chunk[CHUNK_SIZE];
	off_t offset = 0;

	for (ssize_t got; (got = pread(fd, chunk, sizeof chunk, offset)) > 0; offset += got)
		writer_bytes(out, chunk, (size_t)got);
	if (offset && (ftruncate(fd, 0) != 0 || lseek(fd, 0, SEEK_SET) != 0))
		out->failure = errno;
	writer_flush(out);
}

static void print_next(struct progress *progress)
{
	const struct batch *batch = progress->batch;
	const char *core = batch->cores->at[progress->printed];
	const struct job *job = &progress->jobs[progress->printed++ % progress->window];

	if (progress->shown)
		fputs("\r\033[K", stderr);
	if (batch->headings && job->status < EXIT_NO_REPORT) {
		writer_text(&progress->out, writer_position(&progress->out) ? "\n==> " : "==> ");
		escape_text(&progress->out, core);
		writer_text(&progress->out, " <==\n");
	}
	pass_on(job->output, &progress->out);
	pass_on(job->errors, &progress->errors);
	if (job->failure)
		program_complain(core, job->failure);
	progress->worst = job->status > progress->worst ? job->status : progress->worst;
	if (progress->shown && progress->printed < batch->cores->count)
		fprintf(stderr, "%zu of %zu cores", progress->printed, batch->cores->count);
}

static bool make_files(struct progress *progress)
{
	for (size_t i = 0; i < progress->window; i++) {
		struct job *job = &progress->jobs[i];
		*job = (struct job){.output = memfd_create("output", MFD_CLOEXEC),
				    .errors = memfd_create("errors", MFD_CLOEXEC)};
		if (job->output < 0 || job->errors < 0) {
			program_complain("cannot hold the reports", strerror(errno));
			return false;
		}
	}
	return true;
}

int batch_run(const struct batch *batch)
{
	struct progress progress = {
		.batch = batch, .window = choose_window(batch->cores->count), .shown = isatty(STDERR_FILENO)};

	/* One more than there are processors keeps them busy while we print. */
	progress.worker_count = (size_t)min_u64(count_processors() + 1, progress.window);
	if (!make_files(&progress))
		return EXIT_NO_REPORT;
	signal(SIGCHLD, SIG_DFL);
	writer_start(&progress.out, STDOUT_FILENO);
	writer_start(&progress.errors, STDERR_FILENO);
	while (progress.printed < batch->cores->count && !progress.out.failure) {
		struct worker *idle = idle_worker(&progress);
		if (idle && progress.started < batch->cores->count &&
		    progress.started - progress.printed < progress.window)
			assign(&progress, idle);
		else if (progress.jobs[progress.printed % progress.window].done)
			print_next(&progress);
		else
			await_answers(&progress);
	}
	for (size_t i = 0; i < progress.worker_count; i++)
		if (progress.workers[i].pid && kill(progress.workers[i].pid, SIGKILL) == 0)
			reap(&progress.workers[i]);
	return program_finish(&progress.out, progress.worst);
}
