#include "cmd/program.h"
#include "hook/inventory.h"
#include "hook/listener.h"
#include "hook/log.h"
#include "hook/store.h"
#include "hook/supervisor.h"

#include <argp.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

const char *argp_program_version = "corewalk-hook " PROGRAM_VERSION;

struct run {
	int argc;
	char **argv;
	struct arena arena;
	struct arguments arguments;
	struct outputs outputs;
	struct supervision supervision;
	int status;
};

static void complain(struct run *run, int priority, const char *subject, const char *cause)
{
	log_line(&run->arena, &run->arguments.settings, priority, subject, cause);
}

/* NULL if no signal was given. */
static const char *signal_name(struct run *run)
{
	int number = (int)run->arguments.crash.signal;
	const char *name = sigabbrev_np(number);

	if (!number)
		return NULL;
	return name ? arena_printf(&run->arena, "SIG%s", name) : arena_printf(&run->arena, "SIG%d", number);
}

/* What the kernel said, for a core that could not be walked. */
static bool write_short_report(struct run *run)
{
	const struct crash *crash = &run->arguments.crash;
	const struct outcome *outcome = &run->supervision.outcome;
	struct report report = {
		.core.path = "-",
		.process = {.pid = {crash->pid != 0, crash->pid},
			    .uid = report_known(crash->uid),
			    .name = *outcome->name ? outcome->name : NULL},
		.crash = {.signal_number = (int)crash->signal,
			  .signal = signal_name(run),
			  .kind = "unknown",
			  .summary = "the core could not be walked"},
	};

	vec_push(&run->arena, &report.warnings, outcome->cause);
	return outputs_write_reports(&run->arena, &run->outputs, &report);
}

/* More users can read the log than root, so the cause of a private crash stays out of it. */
static void log_crash(struct run *run, const char *whereabouts)
{
	const struct crash *crash = &run->arguments.crash;
	const struct outcome *outcome = &run->supervision.outcome;
	const char *pid = crash->pid ? arena_printf(&run->arena, "pid %" PRIu64 ", ", crash->pid) : "";
	const char *subject = arena_printf(&run->arena, "%s (%suid %" PRIu64 ") crashed with %s",
					   *outcome->name ? outcome->name : "a process", pid, crash->uid,
					   crash->signal ? signal_name(run) : "a signal");
	const char *cause =
		run->supervision.user_may_read || !outcome->walked ? outcome->cause : "the cause is for root alone";

	complain(run, outcome->walked ? LOG_CRIT : LOG_WARNING, subject,
		 arena_printf(&run->arena, "%s%s; %s", outcome->walked ? "" : "no stacks: ", cause, whereabouts));
}

static const char *describe_entry(struct run *run, const struct store_entry *entry, const char *path)
{
	const char *text = entry->stored ? arena_printf(&run->arena, "see %s", path) : "only counted";

	if (entry->stored && entry->no_core)
		text = arena_printf(&run->arena, "%s; %s core is kept: %s", text,
				    entry->core == KEEP_NONE ? "no" : "only a slim", entry->no_core);
	if (entry->count)
		text = arena_printf(&run->arena, "%s; %" PRIu64 " crashes have had this signature", text, entry->count);
	return text;
}

static struct store_entry plan_entry(struct run *run)
{
	const struct crash *crash = &run->arguments.crash;
	const struct outcome *outcome = &run->supervision.outcome;
	bool for_user = geteuid() == 0 && run->supervision.user_may_read;
	enum keep allowed = crash->limit ? run->arguments.settings.keep : KEEP_NONE;
	enum keep fallback = allowed != KEEP_NONE && outcome->has_slim ? KEEP_SLIM : KEEP_NONE;

	return (struct store_entry){
		.name = inventory_folder_name(&run->arena, crash->time, outcome->name, crash->pid, outcome->signature),
		.owner = for_user ? (uid_t)crash->uid : geteuid(),
		.group = for_user ? (gid_t)crash->gid : getegid(),
		.outputs = &run->outputs,
		.core = allowed == KEEP_FULL && outcome->has_full ? KEEP_FULL : fallback,
		.fallback = fallback,
	};
}

static bool store_crash(struct run *run, const struct store *store, struct error *error)
{
	struct store_entry entry = plan_entry(run);

	if (!run->supervision.outcome.walked && !write_short_report(run))
		return error_set(error, "%s", strerror(errno));
	if (!store_add(store, &entry, error))
		return false;
	const char *path = arena_printf(&run->arena, "%s/%s", store->settings->dir, entry.name);
	const char *whereabouts = describe_entry(run, &entry, path);
	log_crash(run, whereabouts);
	/* Whoever runs it by hand must hear of what is left out. After a failed walk, the log's line has told them. */
	if (run->supervision.outcome.walked && (!entry.stored || entry.no_core))
		program_complain(store->settings->dir, whereabouts);
	if (entry.stored)
		puts(path);
	return true;
}

static bool open_outputs(struct arena *arena, struct outputs *outputs)
{
	*outputs = (struct outputs){.full = -1};
	outputs->json = outputs_memory_file(arena);
	outputs->text = outputs_memory_file(arena);
	outputs->slim = outputs_memory_file(arena);
	return outputs->json >= 0 && outputs->text >= 0 && outputs->slim >= 0;
}

static void work(void *data)
{
	struct run *run = data;
	const struct settings *settings = &run->arguments.settings;
	struct store store = {.arena = &run->arena, .settings = settings};
	struct error error;

	arguments_parse(&run->arena, run->argc, run->argv, &run->arguments);
	if (run->arguments.listen && !listener_await(run->arguments.listen, &run->arguments.crash, &error)) {
		complain(run, LOG_ERR, run->arguments.listen, error.text);
		return;
	}
	if (!open_outputs(&run->arena, &run->outputs)) {
		complain(run, LOG_ERR, "cannot make a file in memory", strerror(errno));
		return;
	}
	/* Without a store, the cause still goes to the log. */
	bool has_store = store_open(&store, &error);
	if (has_store && settings->keep == KEEP_FULL)
		store_prepare_full(&store, &run->outputs);
	run->supervision = supervisor_run(&run->arena, &run->arguments, &run->outputs);

	/* Nothing is logged before the core is read, since what crashed may be the log's own service. */
	vec_each (fault, &run->arguments.config_faults.lines)
		complain(run, LOG_WARNING, run->arguments.config, *fault);
	if (has_store && store_crash(run, &store, &error)) {
		run->status = run->supervision.outcome.walked ? EXIT_SUCCESS : EXIT_INCOMPLETE;
		return;
	}
	log_crash(run, "nothing is stored");
	complain(run, LOG_ERR, settings->dir, error.text);
}

/* argp has complained to nobody, and every crash is lost until the pattern is put right. */
static void log_wrong_usage(int status, void *data)
{
	if (status == argp_err_exit_status)
		complain(data, LOG_ERR, "a crash is lost",
			 "wrong usage; to see why, run the command in kernel.core_pattern by hand");
}

int main(int argc, char **argv)
{
	static struct run run = {.status = EXIT_NO_REPORT};

	/* The kernel leaves 1 and 2 closed. */
	if (fcntl(STDERR_FILENO, F_GETFD) < 0)
		on_exit(log_wrong_usage, &run);
	if (!program_fill_descriptors(true))
		return run.status;
	run.argc = argc;
	run.argv = argv;
	umask(S_IWGRP | S_IWOTH);
	setgroups(0, NULL); /* only root can, and need */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	if (!arena_run(&run.arena, work, &run))
		program_complain("standard input", "out of memory");
	arena_free(&run.arena);
	return run.status;
}
