/* A process that sent itself SIGABRT. */
#include "triage/verdict.h"

#include "runtime/cxx.h"
#include "runtime/glibc.h"

/* Where a callee saves registers in its caller's frame, they lie at most this far above that frame's sp. */
enum {
	REGISTER_SAVE_AREA = 160
};

/* Parts of glibc's messages. The first that occurs decides. */
static const struct {
	const char *text;
	enum machinery_role role;
} phrases[] = {
	{"malloc assertion", MACHINERY_HEAP}, {": malloc.c:", MACHINERY_HEAP},
	{"Assertion `", MACHINERY_ASSERT},    {"assertion failed", MACHINERY_ASSERT},
	{"stack smashing", MACHINERY_CANARY}, {"buffer overflow", MACHINERY_FORTIFY},
	{"FD_SETSIZE", MACHINERY_FORTIFY},    {"free(", MACHINERY_HEAP},
	{"alloc(", MACHINERY_HEAP},           {"malloc_", MACHINERY_HEAP},
	{"_chunk(", MACHINERY_HEAP},          {"corrupt", MACHINERY_HEAP},
	{"tcache", MACHINERY_HEAP},           {"fastbin", MACHINERY_HEAP},
};

/* In the order in which they take precedence. */
static const struct {
	enum machinery_role role;
	const char *kind, *what;
} outcomes[] = {
	{MACHINERY_HEAP, "heap-corruption", "heap corruption found"},
	{MACHINERY_ASSERT, "assertion", "failed assertion"},
	{MACHINERY_CANARY, "stack-smashing", "stack smashing"},
	{MACHINERY_FORTIFY, "buffer-overflow", "buffer overflow"},
	{MACHINERY_TERMINATE, "abort", "std::terminate called"},
	{MACHINERY_PANIC, "abort", "panic"},
};

static unsigned role_of_message(const char *message)
{
	for (size_t i = 0; message && i < COUNT_OF(phrases); i++)
		if (strstr(message, phrases[i].text))
			return phrases[i].role;
	return 0;
}

/* The C library, or a static program. The innermost frame may lie in the vDSO. */
static struct module *aborting_module(const struct builder *builder, const struct incident *incident)
{
	const struct report_frame *frame;

	for (size_t i = incident->frame; (frame = incident_frame(incident, i)); i++) {
		struct module *module = module_at(builder->core, frame->site->pc);
		if (module && module->path)
			return module;
	}
	return NULL;
}

static struct cxx_exception find_exception(const struct builder *builder, const struct incident *incident)
{
	const struct report_frame *thrower = incident_frame(incident, incident->machinery.end);

	if (!incident->registers)
		return (struct cxx_exception){0};
	if (!thrower || !thrower->sp)
		thrower = vec_last(&incident->subject->report.frames);
	return cxx_current_exception(builder->core, incident->registers, thrower->sp + REGISTER_SAVE_AREA);
}

/* A handler of the program's own may stand between std::terminate and abort(). */
static struct incident behind_terminate_handler(const struct incident *incident)
{
	enum {
		MAX_HANDLER_FRAMES = 8
	};
	struct incident moved = *incident;

	for (size_t i = 1; i <= MAX_HANDLER_FRAMES &&
			   !(moved.machinery.roles & ~(unsigned)(MACHINERY_RAISE | MACHINERY_ABORT | MACHINERY_OTHER));
	     i++) {
		struct machinery run = machinery_from(&incident->subject->report, incident->machinery.end + i);
		if (run.roles & MACHINERY_TERMINATE)
			moved.machinery = run;
	}
	return moved;
}

/* glibc never clears its message, so after a direct call it is that of an earlier abort which a handler left. */
static bool program_called_abort(const struct incident *incident)
{
	const struct report_frame *caller = incident_frame(incident, incident->machinery.end);

	if (!caller || incident->machinery.end == incident->frame)
		return false;
	const struct report_site *last = caller[-1].site;
	return last->function && strcmp(machinery_plain_name(last->function), "abort") == 0 &&
	       (caller->site->function || caller->site->module != last->module);
}

struct verdict verdict_on_abort(struct builder *builder, const struct incident *incident)
{
	struct report_crash *crash = &builder->report->crash;
	struct module *module = program_called_abort(incident) ? NULL : aborting_module(builder, incident);
	struct incident abort = behind_terminate_handler(incident);
	struct verdict verdict = {.kind = "abort",
				  .what = "abort",
				  .blamed = machinery_caller(&incident->subject->report, abort.machinery.end)};

	verdict.details = crash->message = module ? glibc_abort_message(builder->core, module) : NULL;
	unsigned roles = abort.machinery.roles | role_of_message(crash->message);
	if (roles & MACHINERY_TERMINATE && !crash->message) {
		struct cxx_exception exception = find_exception(builder, &abort);
		if (exception.type) {
			crash->exception_type = exception.type;
			verdict.kind = "uncaught-exception";
			verdict.what = arena_printf(builder->arena, "uncaught exception of type %s", exception.type);
			verdict.details = crash->message = exception.what;
			return verdict;
		}
	}
	for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
		if (roles & outcomes[i].role) {
			verdict.kind = outcomes[i].kind;
			verdict.what = outcomes[i].what;
			break;
		}
	}
	return verdict;
}
