#include "hook/arguments.h"

#include "cmd/program.h"
#include "hook/small_file.h"

#include <argp.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#define LAST_TIME 253402300799 /* the end of the year 9999 */

enum {
	KEY_CONFIG = 256,
	KEY_LISTEN,
	KEY_SETTING, /* plus the option's index in the table */
	MAX_CONFIG_SIZE = 64 * 1024,
};

static const struct argp_option table[] = {
	{"dir", KEY_SETTING, "DIR", 0, "Where each crash gets its folder (/var/lib/corewalk)", 0},
	{"keep", KEY_SETTING + 1, "CORE", 0, "slim (the default), full or none", 0},
	{"quota", KEY_SETTING + 2, "SIZE", 0, "The most that all crashes may take (1G)", 0},
	{"keep-free", KEY_SETTING + 3, "SIZE", 0, "What to leave free (5% of the disk, at most 256M)", 0},
	{"cores-per-signature", KEY_SETTING + 4, "N", 0, "How many cores to keep of one user's one bug (3)", 0},
	{"reports-per-signature", KEY_SETTING + 5, "N", 0, "The same for reports (100)", 0},
	{"read-timeout", KEY_SETTING + 6, "SECONDS", 0, "When to go on with what has come of the core (300)", 0},
	{"walk-timeout", KEY_SETTING + 7, "SECONDS", 0, "When to give up the walk (60)", 0},
	{"walk-memory", KEY_SETTING + 8, "SIZE", 0, "The memory that the walk may take (1G)", 0},
	{"syslog", KEY_SETTING + 9, "yes|no", 0, "Whether to log each crash (yes)", 0},
	{"config", KEY_CONFIG, "FILE", 0, "Read this in place of " SETTINGS_PATH, 0},
	{"listen", KEY_LISTEN, "PATH", 0, "Stay, and take cores from the kernel at this socket (Linux 6.16)", 0},
	{0},
};

struct parser {
	struct arena *arena;
	struct arguments *arguments;
	const char *given[COUNT_OF(table)]; /* the value of each setting's option */
};

static void parse_fact(struct argp_state *state, struct crash *crash, const char *text)
{
	const struct {
		const char *prefix;
		uint64_t *field, most;
	} facts[] = {
		{"pid=", &crash->pid, INT32_MAX},      {"uid=", &crash->uid, UINT32_MAX - 1},
		{"gid=", &crash->gid, UINT32_MAX - 1}, {"signal=", &crash->signal, NSIG - 1},
		{"time=", &crash->time, LAST_TIME},    {"limit=", &crash->limit, UINT64_MAX},
		{"dumpable=", &crash->dumpable, 2},    {"pidfd=", &crash->pidfd, INT32_MAX},
	};

	/* A kernel that does not know %F puts nothing in its place. */
	if (strcmp(text, "pidfd=") == 0)
		return;
	for (size_t i = 0; i < COUNT_OF(facts); i++) {
		size_t length = strlen(facts[i].prefix);
		if (strncmp(text, facts[i].prefix, length) != 0)
			continue;
		if (!settings_parse_number(text + length, facts[i].most, facts[i].field))
			argp_error(state, "'%s' has no valid number", text);
		return;
	}
	argp_error(state, "'%s' is none of pid=, uid=, gid=, signal=, time=, limit=, dumpable= and pidfd=", text);
}

static void read_config(struct arena *arena, struct arguments *arguments)
{
	bool named = arguments->config;
	struct bytes text;

	arguments->config = named ? arguments->config : SETTINGS_PATH;
	if (!small_file_read(arena, AT_FDCWD, arguments->config, MAX_CONFIG_SIZE + 1, &text)) {
		if (named || errno != ENOENT)
			warnings_add(&arguments->config_faults, "%s", strerror(errno));
	} else if (text.size > MAX_CONFIG_SIZE) {
		warnings_add(&arguments->config_faults, "ignored, since it is longer than %d bytes", MAX_CONFIG_SIZE);
	} else {
		settings_parse(arena, &arguments->settings, text, &arguments->config_faults);
	}
}

static void finish(struct argp_state *state, struct parser *parser)
{
	struct error error;

	read_config(parser->arena, parser->arguments);
	for (size_t i = 0; i < COUNT_OF(table); i++)
		if (parser->given[i] &&
		    !settings_set(&parser->arguments->settings, table[i].name, parser->given[i], &error))
			argp_error(state, "--%s", error.text);
	if (!parser->arguments->listen && isatty(STDIN_FILENO))
		argp_error(state, "the core must come on standard input, which is a terminal");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct parser *parser = state->input;

	if (key == ARGP_KEY_ARG)
		parse_fact(state, &parser->arguments->crash, argument);
	else if (key == ARGP_KEY_END)
		finish(state, parser);
	else if (key == KEY_CONFIG)
		parser->arguments->config = argument;
	else if (key == KEY_LISTEN)
		parser->arguments->listen = argument;
	else if (key >= KEY_SETTING && key < KEY_SETTING + (int)COUNT_OF(table))
		parser->given[key - KEY_SETTING] = argument;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

void arguments_parse(struct arena *arena, int argc, char **argv, struct arguments *arguments)
{
	static const struct argp argp = {
		.options = table,
		.parser = parse_option,
		.args_doc = "pid=%P uid=%u gid=%g signal=%s time=%t limit=%c dumpable=%d pidfd=%F",
		.doc = "Store a report and a slim core of the core dump on standard input. Meant for "
		       "kernel.core_pattern.\v"
		       "The exit status is 0 after a report, 1 if the walk failed and the report is a short one, 2 if "
		       "nothing could be stored, and 64 after wrong usage.",
	};
	struct parser parser = {.arena = arena, .arguments = arguments};

	*arguments = (struct arguments){
		.crash = {.uid = getuid(), .gid = getgid(), .time = (uint64_t)time(NULL), .limit = UINT64_MAX},
		.settings = settings_default,
		.config_faults.arena = arena,
	};
	if (program_parse(&argp, argc, argv, NULL, &parser) != 0)
		arena_exhausted(arena);
}
