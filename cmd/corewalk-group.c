#include "cmd/program.h"
#include "core/input/sniff.h"
#include "group/group_lines.h"
#include "group/group_page.h"
#include "report/format/json_writer.h"

#include <argp.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

const char *argp_program_version = "corewalk-group " PROGRAM_VERSION;

enum {
	KEY_JSON = 256,
	KEY_HTML,
	KEY_BY,
	KIND_WIDTH = sizeof "uncaught-exception" - 1,
	SIGNATURE_WIDTH = 16,
};

struct run {
	bool json, html;
	const char *by; /* NULL if not given */
	char **operands;
	struct arena arena;
	struct groups groups;
	struct group_lines *lines;
	bool saw_report, saw_core; /* in the current folder */
	bool skipped;              /* some line or file */
	int status;
	struct writer out;
};

static void complain_of_line(void *context, const char *name, uint64_t line, const char *cause)
{
	char subject[PATH_MAX + 32];

	snprintf(subject, sizeof subject, "%s: line %" PRIu64, name, line);
	program_complain(subject, cause);
	((struct run *)context)->skipped = true;
}

static void skip_file(struct run *run, const char *name, const char *cause)
{
	program_complain(name, cause);
	run->skipped = true;
}

static void read_file(struct run *run, FILE *file, const char *name, bool by_place)
{
	run->saw_report = true;
	if (file)
		group_lines_read(run->lines, file, name, by_place);
	if (!file || ferror(file))
		skip_file(run, name, strerror(errno));
	if (file && file != stdin)
		fclose(file);
}

static bool is_report_name(const char *name)
{
	const char *suffix = strrchr(name, '.');

	return suffix && (strcmp(suffix, ".json") == 0 || strcmp(suffix, ".jsonl") == 0);
}

/* `path` has room for PATH_MAX bytes. No list of names is built, since a folder may hold millions. Hidden names are
 * passed over, and so are links to folders, which could lead in a circle. */
static void read_folder(struct run *run, char *path) /* NOLINT(misc-no-recursion): PATH_MAX bounds it */
{
	DIR *folder = opendir(path);
	size_t length = strlen(path);
	const char *separator = path[length - 1] == '/' ? "" : "/";
	const struct dirent *entry;

	while (folder && (errno = 0, entry = readdir(folder))) {
		struct stat status;
		if (entry->d_name[0] == '.')
			continue;
		errno = ENAMETOOLONG;
		size_t room = PATH_MAX - length;
		if ((size_t)snprintf(path + length, room, "%s%s", separator, entry->d_name) >= room ||
		    lstat(path, &status) != 0)
			skip_file(run, path, strerror(errno));
		else if (S_ISDIR(status.st_mode))
			read_folder(run, path);
		else if (is_report_name(entry->d_name) && (stat(path, &status) != 0 || S_ISREG(status.st_mode)))
			read_file(run, fopen(path, "re"), path, true);
		else if (!run->saw_report && !run->saw_core)
			run->saw_core = sniff_file(path) == SNIFFED_CORE;
		path[length] = '\0';
	}
	if (errno)
		skip_file(run, path, strerror(errno));
	if (folder)
		closedir(folder);
}

static void read_operand(struct run *run, const char *operand)
{
	struct stat status;
	char path[PATH_MAX];

	if (strcmp(operand, "-") == 0) {
		read_file(run, stdin, "standard input", false);
	} else if (stat(operand, &status) == 0 && S_ISDIR(status.st_mode)) {
		snprintf(path, sizeof path, "%s", operand);
		run->saw_report = run->saw_core = false;
		read_folder(run, path);
		if (run->saw_core && !run->saw_report)
			skip_file(run, operand,
				  "holds cores, and no reports. Walk them first: corewalk --json FOLDER | "
				  "corewalk-group");
	} else if (sniff_file(operand) == SNIFFED_CORE) {
		skip_file(run, operand,
			  "a core or a compressed file, and no report. Walk cores first: corewalk --json CORE... | "
			  "corewalk-group");
	} else {
		read_file(run, fopen(operand, "re"), operand, false);
	}
}

static void write_json_row(struct writer *out, const struct group *group)
{
	struct json json = {.out = out};

	json_open(&json, NULL, '{');
	json_string(&json, group->by_fingerprint ? "fingerprint" : "signature", group->signature);
	json_number(&json, "count", report_known(group->count));
	json_string(&json, "kind", group->kind);
	json_string(&json, "function", group->function);
	json_string(&json, "summary", group->summary);
	json_open(&json, "examples", '[');
	for (size_t i = 0; i < GROUP_EXAMPLES && group->examples[i]; i++)
		json_string(&json, NULL, group->examples[i]);
	json_close(&json, ']');
	json_close(&json, '}');
	writer_char(out, '\n');
}

/* Two spaces, and the text padded to the width. */
static void write_cell(struct writer *out, const char *text, size_t width)
{
	writer_spaces(out, 2);
	uint64_t end = writer_position(out) + width;
	escape_text(out, text ? text : "-");
	writer_spaces(out, (size_t)(end - min_u64(end, writer_position(out))));
}

static void write_table_row(struct writer *out, const char *count, int count_width, const struct group *group)
{
	enum {
		FUNCTION_WIDTH = 20
	};

	writer_printf(out, "%*s", count_width, count);
	write_cell(out, group->signature, SIGNATURE_WIDTH);
	write_cell(out, group->kind, KIND_WIDTH);
	write_cell(out, group->function, FUNCTION_WIDTH);
	write_cell(out, group->summary, 0);
	if (group->examples[0]) {
		writer_text(out, "  (");
		escape_text(out, group->examples[0]);
		writer_char(out, ')');
	}
	writer_char(out, '\n');
}

static void write_table(struct writer *out, const struct groups *groups)
{
	struct group heading = {.signature = "SIGNATURE",
				.kind = "KIND",
				.function = "FUNCTION",
				.summary = "SUMMARY",
				.examples = {"EXAMPLE"}};
	int width = 0;

	vec_each (group, &groups->all)
		if ((*group)->by_fingerprint)
			heading.signature = "FINGERPRINT";
	vec_each (group, &groups->all) {
		char count[24];
		int digits = snprintf(count, sizeof count, "%" PRIu64, (*group)->count);
		if (!width) {
			width = (int)max_u64((uint64_t)digits, strlen("COUNT"));
			write_table_row(out, "COUNT", width, &heading);
		}
		write_table_row(out, count, width, *group);
	}
}

static void work(void *data)
{
	struct run *run = data;

	run->lines = group_lines_new(&run->groups, run->html);
	run->lines->by_fingerprint = run->by ? strcmp(run->by, "fingerprint") == 0 : !run->json;
	run->lines->complain = complain_of_line;
	run->lines->context = run;
	if (!*run->operands)
		read_operand(run, "-");
	for (char **operand = run->operands; *operand; operand++)
		read_operand(run, *operand);
	if (run->skipped && !run->groups.all.count)
		return;
	groups_sort(&run->groups);
	writer_start(&run->out, STDOUT_FILENO);
	if (run->json) {
		vec_each (group, &run->groups.all)
			write_json_row(&run->out, *group);
	} else if (run->html) {
		group_page_write(&run->out, &run->groups);
	} else {
		write_table(&run->out, &run->groups);
	}
	run->status = program_finish(&run->out, run->skipped ? EXIT_INCOMPLETE : EXIT_SUCCESS);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct run *run = state->input;

	switch (key) {
	case KEY_JSON:
	case KEY_HTML:
		run->json = key == KEY_JSON;
		run->html = key == KEY_HTML;
		return 0;
	case KEY_BY:
		if (strcmp(argument, "signature") != 0 && strcmp(argument, "fingerprint") != 0)
			argp_error(state, "--by takes signature or fingerprint");
		run->by = argument;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

int main(int argc, char **argv)
{
	static const struct argp_option options[] = {
		{"by", KEY_BY, "KEY", 0,
		 "Count by signature, the default for --json, or by fingerprint, the default otherwise", 0},
		{"html", KEY_HTML, NULL, 0, "Print one page, with times and a sample stack for each bug", 0},
		{"json", KEY_JSON, NULL, 0, "Print JSON Lines, which can be read again to merge results", 0},
		{0},
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "[FILE|FOLDER...]",
		.doc = "Count the reports of 'corewalk --json' by bug, the most frequent first.\v"
		       "Without operands, or for -, standard input is read. Folders are searched for *.json and "
		       "*.jsonl. "
		       "The exit status is 0 if all was read, 1 if a line or a file was skipped, "
		       "2 if that left nothing, and 64 after wrong usage.",
	};
	static struct run run = {.groups.arena = &run.arena, .status = EXIT_NO_REPORT};
	int first_operand = argc;

	signal(SIGPIPE, SIG_IGN);
	error_t failure = program_parse(&argp, argc, argv, &first_operand, &run);
	run.operands = argv + first_operand;
	if (failure || !arena_run(&run.arena, work, &run))
		program_complain("the groups", "out of memory");
	arena_free(&run.arena);
	return run.status;
}
