#include "cmd/options.h"

#include "base/text.h"
#include "cmd/program.h"

#include <argp.h>
#include <ctype.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	KEY_SYSROOT = 256,
	KEY_LIB_PATH,
	KEY_DEBUG_DIR,
	KEY_DEBUGINFOD,
	KEY_PERF_MAP,
	KEY_SPOOL,
	KEY_NO_CACHE,
	KEY_SKIP,
	KEY_NO_FOLD,
	KEY_NO_TASKS,
	KEY_NAMES_ONLY,
	KEY_UNWIND,
	KEY_ARGS,
	KEY_LOCALS,
	KEY_REGISTERS,
	KEY_SOURCE,
	KEY_MODULES,
	KEY_HEAP,
	KEY_JSON,
	KEY_FORMAT,
	KEY_COLOR,
	KEY_SLIM,
	KEY_TIMEOUT,
	KEY_FULL,
	KEY_FRAME,
	KEY_MAPS,
	KEY_ENV,
	KEY_DISASSEMBLE,
};

static const struct argp_option table[] = {
	{NULL, 0, NULL, 0, "Input:", 1},
	{"core", 'c', "FILE", 0, "The core; - is standard input", 0},
	{"pid", 'p', "PID", 0, "A live process in place of a core; it is stopped for a moment, and goes on", 0},
	{"exe", 'e', "FILE", 0, "The executable, in place of the one that the core names", 0},
	{"sysroot", KEY_SYSROOT, "DIR", 0, "Look for the paths that the core names under DIR, and never on this host",
	 0},
	{"lib-path", KEY_LIB_PATH, "DIR", 0, "Look for binaries in DIR too (repeatable)", 0},
	{"debug-dir", KEY_DEBUG_DIR, "DIR", 0, "Look for debug files in DIR too (repeatable)", 0},
	{"debuginfod", KEY_DEBUGINFOD, NULL, 0, "Ask the servers in DEBUGINFOD_URLS for missing files", 0},
	{"perf-map", KEY_PERF_MAP, "FILE", 0, "Names for generated code", 0},
	{"spool", KEY_SPOOL, NULL, 0, "Keep all of a piped or compressed core in a temporary file", 0},
	{"timeout", KEY_TIMEOUT, "SECONDS", 0, "Report what there is by then", 0},
	{"no-cache", KEY_NO_CACHE, NULL, 0, "Neither read nor write the cache", 0},

	{NULL, 0, NULL, 0, "Stacks:", 2},
	{"thread", 't', "TID", 0, "Only this thread, or 'crashed' (repeatable)", 0},
	{"max-frames", 'n', "N", 0, "At most N frames for each thread; 0 is no limit", 0},
	{"skip", KEY_SKIP, "N", 0, "Leave out each thread's first N frames", 0},
	{"no-fold", KEY_NO_FOLD, NULL, 0, "Print every frame and every thread, at full length", 0},
	{"no-tasks", KEY_NO_TASKS, NULL, 0, "Threads only: no goroutines, asyncio tasks or virtual threads", 0},
	{"names-only", KEY_NAMES_ONLY, NULL, 0, "Symbol tables alone: no files, lines or inlined frames", 0},
	{"unwind", KEY_UNWIND, "METHOD,...", 0, "Use only these methods; corewalk(1) lists them", 0},

	{NULL, 0, NULL, 0, "More detail:", 3},
	{"args", KEY_ARGS, NULL, 0, "The arguments of each frame", 0},
	{"locals", KEY_LOCALS, NULL, 0, "The local variables of each frame", 0},
	{"registers", KEY_REGISTERS, NULL, 0, "The registers of each thread", 0},
	{"source", KEY_SOURCE, NULL, 0, "The source lines around the blamed frame", 0},
	{"print", 'P', "EXPR", 0, "The value of an expression in C's syntax (repeatable)", 0},
	{"frame", KEY_FRAME, "N", 0, "The frame for --print and --disassemble; by default the origin's", 0},
	{"maps", KEY_MAPS, NULL, 0, "The mappings of the address space", 0},
	{"env", KEY_ENV, NULL, 0, "The environment, which may hold secrets", 0},
	{"disassemble", KEY_DISASSEMBLE, NULL, 0, "The instructions around the fault", 0},
	{"full", KEY_FULL, NULL, 0, "All that a bug report wants: every frame, variables, registers, source, modules",
	 0},
	{"modules", KEY_MODULES, NULL, 0, "Each module, and what was found for it", 0},
	{"heap", KEY_HEAP, NULL, 0, "What fills the heap, and where it is damaged", 0},

	{NULL, 0, NULL, 0, "Output:", 4},
	{"format", KEY_FORMAT, "FORMAT", 0, "text (the default), json, html, gdb, sentry or abrt", 0},
	{"json", KEY_JSON, NULL, 0, "The same as --format=json", 0},
	{"color", KEY_COLOR, "WHEN", 0, "auto (the default), always or never", 0},
	{"slim", KEY_SLIM, "OUT", 0, "Also write a small copy of the core that gives the same report", 0},
	{NULL, 'h', NULL, 0, "The same as --help", -1},
	{0},
};

struct parser {
	struct arena *arena;
	struct options *options;
	struct paths operands;
	bool no_cache;
};

static size_t parse_count(struct argp_state *state, const char *option, const char *text)
{
	char *end;

	errno = 0;
	unsigned long value = strtoul(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || value > INT32_MAX)
		argp_error(state, "%s needs a number, not '%s'", option, text);
	return value;
}

static double parse_seconds(struct argp_state *state, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || *end || !(seconds >= 0 && seconds <= INT32_MAX))
		argp_error(state, "--timeout needs a number of seconds, not '%s'", text);
	return seconds;
}

static unsigned parse_methods(struct argp_state *state, const char *text)
{
	unsigned methods = 0;

	do {
		size_t length = strcspn(text, ",");
		enum method method = method_named(text, length);
		if (method == METHOD_COUNT)
			argp_error(state, "there is no unwind method '%.*s'", (int)length, text);
		methods |= 1u << method;
		text += length;
	} while (*text++);
	return methods;
}

static bool parse_color(struct argp_state *state, const char *when)
{
	const char *refused = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (strcmp(when, "auto") == 0)
		return isatty(STDOUT_FILENO) && !(refused && *refused) && !(terminal && strcmp(terminal, "dumb") == 0);
	if (strcmp(when, "always") != 0 && strcmp(when, "never") != 0)
		argp_error(state, "--color needs auto, always or never, not '%s'", when);
	return *when == 'a';
}

static const char *perf_map_folder(struct arena *arena, const struct options *options)
{
	if (options->pid)
		return arena_printf(arena, "%s/root/tmp/", options->core);
	return strcmp(options->core, "-") == 0
		       ? NULL
		       : arena_string(arena, options->core, (size_t)(text_base_name(options->core) - options->core));
}

void options_set_core(struct arena *arena, struct options *options, const char *core)
{
	struct stat status;

	options->core = options->build.core_path = core;
	if (!options->pid && strcmp(core, "-") != 0 && stat(core, &status) == 0 && !S_ISFIFO(status.st_mode) &&
	    status.st_mtime > 0)
		options->build.core_time = report_known((uint64_t)status.st_mtime);
	options->build.walk.runtimes.perf_map_folder = perf_map_folder(arena, options);
}

static void assign_operands(struct argp_state *state, struct parser *parser)
{
	struct options *options = parser->options;
	struct operands operands = {.core = options->core, .executable = options->files.executable};
	const char *fault = operands_assign(parser->arena, &parser->operands, &operands);

	if (fault)
		argp_error(state, "%s", fault);
	if (operands.cores.count && options->slim)
		argp_error(state, "--slim takes one core");
	if (operands.cores.count && options->format->is_one_page)
		argp_error(state, "--format=%s takes one core; corewalk-group --html makes a page of many",
			   options->format->name);
	options->cores = operands.cores;
	options->files.executable = operands.executable;
	if (operands.core)
		options_set_core(parser->arena, options, operands.core);
}

static const char *cache_folder(struct arena *arena)
{
	const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	if (caches && *caches == '/')
		return arena_printf(arena, "%s/corewalk", caches);
	return home && *home == '/' ? arena_printf(arena, "%s/.cache/corewalk", home) : NULL;
}

static void ask_for_all(struct options *options)
{
	struct build_options *build = &options->build;

	build->args = build->locals = build->registers = build->source = options->output.modules = true;
	build->fold = false;
	options->build.questions.maps = options->build.questions.disassembly = true;
}

/* 0 unless standard output is a terminal. */
static size_t terminal_width(void)
{
	enum {
		MIN_WIDTH = 40,
		USUAL_WIDTH = 80
	};
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
		return 0;
	return size.ws_col ? (size_t)max_u64(size.ws_col, MIN_WIDTH) : USUAL_WIDTH;
}

static void choose_layout(struct options *options)
{
	size_t width = options->format == &format_text ? terminal_width() : 0;

	options->output.unfolded = !options->build.fold;
	options->output.source = options->build.source;
	options->output.width = options->build.fold ? width : 0;
	options->build.origin_details = (width || options->format->is_one_page) && !options->build.symbolize.names_only;
}

static void finish(struct argp_state *state, struct parser *parser)
{
	struct options *options = parser->options;

	if (options->pid && options->core)
		argp_error(state, "name a core or a live process, not both");
	if (options->pid)
		options->core = arena_printf(parser->arena, "/proc/%d", options->pid);
	assign_operands(state, parser);
	options->input.progress = isatty(STDERR_FILENO) && !options->cores.count;
	options->input.find_machine = arch_find_machine;
	options->build.modules = options->output.modules || options->format->needs_modules;
	choose_layout(options);
	options->build.foreign_names = options->format->needs_foreign_names;
	options->build.no_signature = options->format->lacks_signature;
	options->build.fold &= options->format->can_fold;
	options->build.symbolize.cache = parser->no_cache ? NULL : cache_folder(parser->arena);
}

/* The switch that an option without an argument turns on, or NULL. */
static bool *switch_for(struct parser *parser, int key)
{
	struct options *options = parser->options;

	switch (key) {
	case KEY_DEBUGINFOD:
		return &options->files.debuginfod;
	case KEY_SPOOL:
		return &options->input.spool;
	case KEY_NO_CACHE:
		return &parser->no_cache;
	case KEY_NAMES_ONLY:
		return &options->build.symbolize.names_only;
	case KEY_ARGS:
		return &options->build.args;
	case KEY_LOCALS:
		return &options->build.locals;
	case KEY_REGISTERS:
		return &options->build.registers;
	case KEY_MAPS:
		return &options->build.questions.maps;
	case KEY_ENV:
		return &options->build.questions.environment;
	case KEY_DISASSEMBLE:
		return &options->build.questions.disassembly;
	case KEY_SOURCE:
		return &options->build.source;
	case KEY_HEAP:
		return &options->build.heap;
	case KEY_MODULES:
		return &options->output.modules;
	default:
		return NULL;
	}
}

/* The same for an option that names one file or folder. */
static const char **path_for(struct options *options, int key)
{
	switch (key) {
	case 'c':
		return &options->core;
	case 'e':
		return &options->files.executable;
	case KEY_SYSROOT:
		return &options->files.sysroot;
	case KEY_PERF_MAP:
		return &options->build.walk.runtimes.perf_map;
	case KEY_SLIM:
		return &options->slim;
	default:
		return NULL;
	}
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct parser *parser = state->input;
	struct options *options = parser->options;
	struct build_options *build = &options->build;
	bool *flag = switch_for(parser, key);
	const char **path = path_for(options, key);

	switch (key) {
	case KEY_LIB_PATH:
		vec_push(parser->arena, &options->files.lib_paths, argument);
		return 0;
	case KEY_DEBUG_DIR:
		vec_push(parser->arena, &options->files.debug_dirs, argument);
		return 0;
	case 't':
		if (strcmp(argument, "crashed") == 0)
			build->crashed_thread = true;
		else
			vec_push(parser->arena, &build->tids, (int32_t)parse_count(state, "--thread", argument));
		return 0;
	case 'p':
		options->pid = (int32_t)parse_count(state, "--pid", argument);
		if (!options->pid)
			argp_error(state, "--pid needs a number above 0");
		return 0;
	case 'P':
		vec_push(parser->arena, &build->questions.expressions, argument);
		return 0;
	case KEY_FRAME:
		build->questions.frame = report_known(parse_count(state, "--frame", argument));
		return 0;
	case KEY_FULL:
		ask_for_all(options);
		return 0;
	case 'h':
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
		return 0;
	case KEY_TIMEOUT:
		options->timeout = parse_seconds(state, argument);
		return 0;
	case 'n':
		build->max_frames = parse_count(state, "--max-frames", argument);
		return 0;
	case KEY_SKIP:
		build->skip = parse_count(state, "--skip", argument);
		return 0;
	case KEY_NO_TASKS:
		build->no_tasks = true;
		return 0;
	case KEY_NO_FOLD:
		build->fold = false;
		return 0;
	case KEY_UNWIND:
		build->walk.methods = parse_methods(state, argument);
		return 0;
	case KEY_JSON:
	case KEY_FORMAT:
		options->format = key == KEY_JSON ? &format_json : format_named(argument);
		if (!options->format)
			argp_error(state, "there is no format '%s'", argument);
		return 0;
	case KEY_COLOR:
	case ARGP_KEY_INIT:
		options->output.color = parse_color(state, argument ? argument : "auto");
		return 0;
	case ARGP_KEY_ARG:
		vec_push(parser->arena, &parser->operands, argument);
		return 0;
	case ARGP_KEY_END:
		finish(state, parser);
		return 0;
	default:
		if (flag)
			*flag = true;
		if (path)
			*path = argument;
		return flag || path ? 0 : ARGP_ERR_UNKNOWN;
	}
}

struct option_call {
	int key;
	char *argument;
	struct argp_state *state;
	error_t result;
};

static void call_parser(void *data)
{
	struct option_call *call = data;

	call->result = parse_option(call->key, call->argument, call->state);
}

/* An exhausted arena must not jump out through argp. */
static error_t parse_guarded(int key, char *argument, struct argp_state *state)
{
	struct option_call call = {key, argument, state, ENOMEM};

	arena_run(((struct parser *)state->input)->arena, call_parser, &call);
	return call.result;
}

void options_parse(struct arena *arena, int argc, char **argv, struct options *options)
{
	static const struct argp argp = {
		.options = table,
		.parser = parse_guarded,
		.args_doc = "CORE [EXECUTABLE]\nCORE|FOLDER...\n-p PID",
		.doc = "Print why a process died and every thread's stack, from its core dump.\v"
		       "The exit status is 0 if every stack is complete, 1 if some stack is not, 2 if there is no "
		       "report, "
		       "and 64 after wrong usage.",
	};
	struct parser parser = {.arena = arena, .options = options};

	*options = (struct options){.build = {.walk.methods = METHODS_ALL, .fold = true}, .format = &format_text};
	if (program_parse(&argp, argc, argv, NULL, &parser) != 0)
		arena_exhausted(arena);
}
