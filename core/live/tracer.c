#include "core/live/tracer.h"

#include "base/limits.h"
#include "core/live/procfs.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

enum {
	PATIENCE_MS = 250, /* for the next thread to stop */
	POLL_NS = 20000,
	MAX_LISTINGS = 64, /* a thread that cannot be stopped may start others for ever */
	MAX_NOTE_SIZE = 4096,
};

struct tracer {
	struct arena arena; /* the tracing thread's */
	int32_t pid;
	const struct machine *machine;
	struct traced_threads threads;
	struct map seized; /* by ID */
	bool failed;
	struct error error;

	pthread_t thread;
	bool is_running;
	sem_t stopped, released;
	sigset_t mask; /* the caller's own */
};

static uint64_t milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Asks the threads that are new to stop. False after an error. */
static bool seize_new(struct tracer *tracer)
{
	struct procfs_tids tids = procfs_threads(&tracer->arena, tracer->pid);

	vec_each (tid, &tids) {
		if (map_get(&tracer->seized, (uint32_t)*tid))
			continue;
		map_put(&tracer->arena, &tracer->seized, (uint32_t)*tid, tracer);
		if (ptrace(PTRACE_SEIZE, *tid, NULL, NULL) == 0) {
			ptrace(PTRACE_INTERRUPT, *tid, NULL, NULL);
			vec_push(&tracer->arena, &tracer->threads, (struct traced_thread){.tid = *tid});
			continue;
		}
		/* One that is ending is refused too. */
		struct procfs_status status =
			errno == ESRCH ? (struct procfs_status){0} : procfs_status(&tracer->arena, *tid);
		if (status.exists && !status.has_ended)
			return procfs_refused(&tracer->arena, *tid, &tracer->error);
	}
	return true;
}

static void poll_thread(struct traced_thread *thread)
{
	siginfo_t info = {0};

	if (waitid(P_PID, (id_t)thread->tid, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
		thread->state = TRACED_GONE;
	else if (info.si_pid)
		thread->state = info.si_code == CLD_TRAPPED ? TRACED_STOPPED : TRACED_GONE;
	/* A stop that we or job control asked for has the number of an event above the signal's. */
	if (thread->state == TRACED_STOPPED && info.si_status >> 8 == 0)
		thread->signal = info.si_status;
}

static void await_stops(struct tracer *tracer, size_t first)
{
	for (uint64_t due = milliseconds() + PATIENCE_MS; milliseconds() < due;) {
		bool waiting = false;
		for (size_t i = first; i < tracer->threads.count; i++) {
			struct traced_thread *thread = &tracer->threads.at[i];
			if (thread->state != TRACED_RUNNING)
				continue;
			poll_thread(thread);
			if (thread->state == TRACED_RUNNING)
				waiting = true;
			else
				due = milliseconds() + PATIENCE_MS;
		}
		if (!waiting)
			return;
		nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
	}
}

static void read_registers(struct tracer *tracer, struct traced_thread *thread)
{
	for (const struct register_note *note = tracer->machine->notes; note->type; note++) {
		uint8_t buffer[MAX_NOTE_SIZE];
		struct iovec part = {buffer, sizeof buffer};
		if (ptrace(PTRACE_GETREGSET, thread->tid, (unsigned long)note->type, &part) != 0)
			continue;
		/* In a core, pr_fpvalid follows pr_reg. */
		size_t size = part.iov_len + (note->type == NT_PRSTATUS ? tracer->machine->register_size : 0);
		uint8_t *data = memcpy(arena_array(&tracer->arena, size, uint8_t), buffer, part.iov_len);
		vec_push(&tracer->arena, &thread->notes, (struct traced_note){note->type, {data, size}});
	}
}

/* Threads are listed until all that could start another have stopped. */
static void stop_all(void *data)
{
	struct tracer *tracer = data;
	size_t seen = SIZE_MAX;

	for (unsigned i = 0; i < MAX_LISTINGS && seen != tracer->seized.count && tracer->threads.count <= LIMIT_THREADS;
	     i++) {
		size_t first = tracer->threads.count;
		seen = tracer->seized.count;
		tracer->failed = !seize_new(tracer);
		await_stops(tracer, first);
		if (tracer->failed)
			return;
	}
	vec_each (thread, &tracer->threads)
		if (thread->state == TRACED_STOPPED && tracer->machine)
			read_registers(tracer, thread);
}

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore) != 0)
		;
}

static void *trace(void *data)
{
	struct tracer *tracer = data;

	if (!arena_run(&tracer->arena, stop_all, tracer))
		tracer->failed = !error_set(&tracer->error, "out of memory");
	sem_post(&tracer->stopped);
	await(&tracer->released);
	vec_each (thread, &tracer->threads)
		if (thread->state == TRACED_STOPPED)
			ptrace(PTRACE_DETACH, thread->tid, NULL, (unsigned long)thread->signal);
	return NULL;
}

void tracer_release(struct tracer *tracer)
{
	if (!tracer->is_running)
		return;
	tracer->is_running = false;
	sem_post(&tracer->released);
	pthread_join(tracer->thread, NULL);
	pthread_sigmask(SIG_SETMASK, &tracer->mask, NULL);
}

static void end_tracer(void *data)
{
	struct tracer *tracer = data;

	tracer_release(tracer);
	arena_free(&tracer->arena);
}

struct tracer *tracer_stop(struct arena *arena, int32_t pid, const struct machine *machine, struct error *error)
{
	struct tracer *tracer = arena_new(arena, struct tracer);
	sigset_t job_control;

	tracer->pid = pid;
	tracer->machine = machine;
	sem_init(&tracer->stopped, 0, 0);
	sem_init(&tracer->released, 0, 0);
	arena_defer(arena, end_tracer, tracer);
	/* If we were suspended, the process would be too. */
	sigemptyset(&job_control);
	sigaddset(&job_control, SIGTSTP);
	sigaddset(&job_control, SIGTTIN);
	sigaddset(&job_control, SIGTTOU);
	pthread_sigmask(SIG_BLOCK, &job_control, &tracer->mask);
	int failure = pthread_create(&tracer->thread, NULL, trace, tracer);
	if (failure) {
		pthread_sigmask(SIG_SETMASK, &tracer->mask, NULL);
		error_set(error, "cannot start a thread: %s", strerror(failure));
		return NULL;
	}
	tracer->is_running = true;
	await(&tracer->stopped);
	if (!tracer->failed)
		return tracer;
	tracer_release(tracer);
	*error = tracer->error;
	return NULL;
}

const struct traced_threads *tracer_threads(const struct tracer *tracer)
{
	return &tracer->threads;
}
