#include "hook/supervisor.h"

#include "hook/channel.h"
#include "hook/file_server.h"
#include "hook/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	SAVING_SECONDS = 30, /* for the kept pages, after a walk that took all its time */
	STORING_SECONDS = 120,
};

struct supervisor {
	struct arena *arena;
	int socket;
	struct crashed process;
	struct file_server server;
	bool claimed;
	struct supervision supervision;
};

static int open_facts(const struct crashed *process, struct arena *arena)
{
	int fd = outputs_memory_file(arena);

	return fd >= 0 && write(fd, process->facts.at, process->facts.count) == (ssize_t)process->facts.count ? dup(fd)
													      : -1;
}

/* There is one try, so that the vector of some other process cannot be guessed. A lie about `secure` gains nothing
 * where it matters, since the kernel has said already whether the process was dumpable. */
static int take_claim(struct supervisor *self, const struct request *request)
{
	const struct crash *crash = self->server.crash;

	errno = ESRCH;
	if (self->claimed)
		return -1;
	self->claimed = true;
	if (crashed_matches(&self->process, (struct bytes){request->data, request->size}, request->number, crash->uid))
		self->server.process = &self->process;
	self->supervision.user_may_read =
		crash->dumpable == 1 && !request->secure && !(self->server.process && self->process.mixed_ids);
	return self->server.process ? open_facts(&self->process, self->arena) : -1;
}

/* An outcome without a cause leaves the one before. */
static void take_outcome(struct outcome *outcome, const struct request *request)
{
	struct outcome before = *outcome;

	memcpy(outcome, request->data, sizeof *outcome);
	if (!*outcome->cause)
		memcpy(outcome->cause, before.cause, sizeof before.cause);
	outcome->name[sizeof outcome->name - 1] = '\0';
	outcome->signature[sizeof outcome->signature - 1] = '\0';
	outcome->cause[sizeof outcome->cause - 1] = '\0';
}

/* The descriptor to answer with, or -1 with errno set. */
static int carry_out(struct supervisor *self, const struct request *request)
{
	const char *path = bytes_string((struct bytes){request->data, request->size}, 0);

	errno = 0;
	if (request->type == REQUEST_CLAIM)
		return take_claim(self, request);
	if (request->type == REQUEST_MAPPED)
		return file_server_open_mapped(&self->server, request->number);
	if (request->type == REQUEST_OPEN && path)
		return file_server_open_path(&self->server, path);
	if (request->type == REQUEST_MEMORY && self->server.process)
		return dup(self->process.memory);
	if (request->type == REQUEST_OUTCOME)
		take_outcome(&self->supervision.outcome, request);
	return -1;
}

static time_t seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

static void serve(struct supervisor *self, time_t deadline)
{
	struct pollfd waiting = {.fd = self->socket, .events = POLLIN};
	struct request request;

	for (time_t left; (left = deadline - seconds_now()) > 0;) {
		if (poll(&waiting, 1, (int)left * 1000) <= 0)
			continue;
		if (!channel_receive(self->socket, &request))
			return;
		int fd = carry_out(self, &request);
		bool answered = channel_answer(self->socket, fd, fd < 0 ? errno : 0);
		if (fd >= 0)
			close(fd);
		if (!answered)
			return;
	}
}

/* The worker is started before anything is known about the process, so that it inherits none of that. */
static pid_t start_worker(struct supervisor *self, const struct arguments *arguments, const struct outputs *outputs)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return -1;
	self->socket = ends[0];
	arena_defer_close(self->arena, self->socket);
	pid_t child = fork();
	if (child == 0)
		worker_run(&(struct worker){self->arena, &arguments->crash, &arguments->settings, *outputs,
					    .socket = ends[1]});
	if (child > 0)
		setpgid(child, child);
	close(ends[1]);
	return child;
}

struct supervision supervisor_run(struct arena *arena, const struct arguments *arguments, const struct outputs *outputs)
{
	struct supervisor self = {.arena = arena, .server.crash = &arguments->crash};
	struct outcome *outcome = &self.supervision.outcome;
	unsigned seconds =
		(unsigned)(arguments->settings.read_timeout + arguments->settings.walk_timeout) + SAVING_SECONDS;
	time_t deadline = seconds_now() + (time_t)seconds;
	pid_t worker = start_worker(&self, arguments, outputs);

	if (worker < 0) {
		snprintf(outcome->cause, sizeof outcome->cause, "the walk did not start: %s", strerror(errno));
		return self.supervision;
	}
	/* Nothing less than death ends a wait for a network file system that does not answer. */
	alarm(seconds + STORING_SECONDS);
	crashed_open(arena, &arguments->crash, &self.process);
	/* The kernel holds the crashed process for as long as anyone has the pipe open. */
	dup2(self.socket, STDIN_FILENO);
	snprintf(outcome->cause, sizeof outcome->cause, "the process that read the core was killed");
	serve(&self, deadline);
	kill(-worker, SIGKILL);
	waitpid(worker, NULL, 0);
	return self.supervision;
}
