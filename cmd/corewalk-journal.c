#include "cmd/program.h"
#include "journal/handoff.h"
#include "journal/position.h"

#include <argp.h>
#include <grp.h>
#include <signal.h>

const char *argp_program_version = "corewalk-journal " PROGRAM_VERSION;

enum {
	KEY_CURSOR_FILE = 256
};

struct run {
	const char *cursor_file;
	char **hook_options;
	sd_journal *journal;
	struct arena arena; /* of one step */
	bool failed;
};

static void restore(void *data)
{
	struct run *run = data;
	struct error error;

	run->failed = !position_restore(&run->arena, run->journal, run->cursor_file, &error);
	if (run->failed)
		program_complain(run->cursor_file, error.text);
}

static void take_entry(void *data)
{
	struct run *run = data;
	struct journal_crash crash;
	struct error error;
	const char *refusal = journal_read_crash(&run->arena, run->journal, &crash);

	if (refusal)
		program_complain("a crash in the journal is passed over", refusal);
	else if (!handoff_to_hook(&run->arena, &crash, run->hook_options, &error))
		program_complain(crash.file, error.text);
	/* A full disk is no reason to stop: only a restart would need the file. */
	if (!position_save(&run->arena, run->journal, run->cursor_file, &error))
		program_complain(run->cursor_file, error.text);
}

/* A request to stop waits for the step's end, or a restart would store the same crash again. */
static void step(struct run *run, void (*work)(void *))
{
	sigset_t stops, usual;

	sigemptyset(&stops);
	sigaddset(&stops, SIGTERM);
	sigaddset(&stops, SIGINT);
	sigprocmask(SIG_BLOCK, &stops, &usual);
	if (!arena_run(&run->arena, work, run)) {
		program_complain("the journal", "out of memory");
		run->failed = true;
	}
	arena_free(&run->arena);
	sigprocmask(SIG_SETMASK, &usual, NULL);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	if (key != KEY_CURSOR_FILE)
		return ARGP_ERR_UNKNOWN;
	((struct run *)state->input)->cursor_file = argument;
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{"cursor-file", KEY_CURSOR_FILE, "FILE", 0, "Where to keep how far the journal has been followed", 0},
		{0},
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "[-- HOOK_OPTION...]",
		.doc = "Follow the journal, and have corewalk-hook store a report of each crash that systemd-coredump "
		       "logs.",
	};
	static struct run run = {.cursor_file = "/var/lib/corewalk-journal/cursor"};
	int first_operand = argc;

	program_parse(&argp, argc, argv, &first_operand, &run);
	run.hook_options = argv + first_operand;
	setgroups(0, NULL); /* only root can, and need */
	int result = sd_journal_open(&run.journal, SD_JOURNAL_LOCAL_ONLY);
	/* This makes the journal watch for new files from now on. */
	if (result >= 0 && (result = sd_journal_get_fd(run.journal)) >= 0)
		step(&run, restore);
	while (result >= 0 && !run.failed) {
		result = sd_journal_next(run.journal);
		if (result > 0)
			step(&run, take_entry);
		else if (result == 0)
			result = sd_journal_wait(run.journal, UINT64_MAX);
	}
	if (result < 0)
		program_complain("the journal", strerror(-result));
	sd_journal_close(run.journal);
	return EXIT_NO_REPORT;
}
