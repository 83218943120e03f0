#include "journal/handoff.h"

#include "locate/files.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <sys/fsuid.h>
#include <sys/wait.h>
#include <unistd.h>

/* The user gets the report only if systemd has let them read the core. */
static bool user_may_read(const struct journal_crash *crash)
{
	uid_t own_uid = geteuid();
	gid_t own_gid = getegid();

	setfsgid((gid_t)crash->gid);
	setfsuid((uid_t)crash->uid);
	/* It tells of no failure, but returns the ID in force. */
	int fd = (uid_t)setfsuid((uid_t)crash->uid) == crash->uid ? files_open_regular(NULL, crash->file) : -1;
	setfsuid(own_uid);
	setfsgid(own_gid);
	return fd >= 0 && close(fd) == 0 && !crash->may_be_secret;
}

static int spawn(pid_t *child, char *const *arguments, int input)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	int failure = posix_spawnp(child, *arguments, &actions, &attributes, arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return failure;
}

bool handoff_to_hook(struct arena *arena, const struct journal_crash *crash, char *const *options, struct error *error)
{
	const struct {
		const char *name;
		uint64_t value;
	} facts[] = {{"pid", crash->pid},
		     {"uid", crash->uid},
		     {"gid", crash->gid},
		     {"signal", crash->signal},
		     {"time", crash->time},
		     {"limit", crash->limit},
		     {"dumpable", user_may_read(crash) ? 1 : 2}};
	VEC(char *) arguments = {0};
	int core = files_open_regular(NULL, crash->file);
	pid_t child;

	if (core < 0)
		return error_set(error, "%s", files_reason(errno));
	arena_defer_close(arena, core);
	vec_push(arena, &arguments, arena_printf(arena, "corewalk-hook"));
	for (; *options; options++)
		vec_push(arena, &arguments, *options);
	for (size_t i = 0; i < COUNT_OF(facts); i++)
		vec_push(arena, &arguments, arena_printf(arena, "%s=%" PRIu64, facts[i].name, facts[i].value));
	vec_push(arena, &arguments, NULL);
	int failure = spawn(&child, arguments.at, core);
	if (failure)
		return error_set(error, "cannot run corewalk-hook: %s", strerror(failure));
	waitpid(child, NULL, 0);
	return true;
}
