#include "runtime/glibc/message.h"

#include "arch/constants.h"
#include "runtime/glibc/names.h"
#include "symbolize/demangle.h"
#include "symbolize/symbols.h"

#include <inttypes.h>

enum {
	MAX_MESSAGE_SIZE = 4096,
	MAX_MESSAGE_ALLOCATION = 1 << 18,
	MAX_SEARCHED_MAPPING = 1 << 18,
	MAX_SEARCHED_PAGES = 256,
};

/* A struct abort_msg_s has pages of its own: their size in 32 bits, and then the text. */
static char *read_message(struct process *process, uint64_t address)
{
	uint64_t size;

	if (!memory_uint(process, address, 4, &size) || !size || size % MEMORY_PAGE_SIZE ||
	    size > MAX_MESSAGE_ALLOCATION)
		return NULL;
	return memory_string(process, address + 4, MAX_MESSAGE_SIZE - 4);
}

static bool is_line_of_text(const char *text)
{
	size_t length = 0;

	while ((unsigned char)text[length] >= ' ')
		length++;
	return length >= sizeof "free(): " && strcmp(text + length, "\n") == 0;
}

/* A stripped static program has no symbol for the pointer, but the pages can be known by their shape. */
static char *search_message(struct process *process)
{
	unsigned pages = 0;

	vec_each (mapping, &process->memory.mappings) {
		if (mapping->path || !(mapping->flags & PF_W) || mapping->end - mapping->start > MAX_SEARCHED_MAPPING)
			continue;
		for (uint64_t at = 0; at < mapping->end - mapping->start; at += MEMORY_PAGE_SIZE) {
			if (++pages > MAX_SEARCHED_PAGES)
				return NULL;
			char *text = read_message(process, mapping->start + at);
			if (text && is_line_of_text(text))
				return text;
		}
	}
	return NULL;
}

/* A mark in the text would change the signature. */
static void warn_if_cut(struct process *process, const char *text, size_t limit)
{
	if (text && strlen(text) == limit)
		warnings_add(process->warnings, "the C library's message is cut at %zu bytes", limit);
}

/* `module` holds abort(). */
static const char *abort_message(struct process *process, struct module *module)
{
	uint64_t variable = symbols_address(process, module, "__abort_msg"), pointer = 0;
	char *text = NULL;

	if (!variable)
		text = search_message(process);
	else if (memory_word(process, variable, &pointer) && pointer)
		text = read_message(process, pointer);
	warn_if_cut(process, text, MAX_MESSAGE_SIZE - 4);
	for (size_t length = text ? strlen(text) : 0; length && text[length - 1] == '\n'; length--)
		text[length - 1] = '\0';
	return text && *text ? text : NULL;
}

/* Parts of glibc's messages. The first that occurs decides. */
static const struct {
	const char *text;
	enum site_role role;
} phrases[] = {
	{"Fatal glibc error: malloc", ROLE_HEAP},
	{": sysmalloc: Assertion", ROLE_HEAP},
	{": _int_malloc: Assertion", ROLE_HEAP},
	{": _int_free: Assertion", ROLE_HEAP},
	{": _int_realloc: Assertion", ROLE_HEAP},
	{": __libc_malloc: Assertion", ROLE_HEAP},
	{": mremap_chunk: Assertion", ROLE_HEAP},
	{": munmap_chunk: Assertion", ROLE_HEAP},
	{"Assertion `", ROLE_ASSERT},
	{"Assertion failed: ", ROLE_ASSERT},
	{"assertion failed", ROLE_ASSERT},
	{"stack smashing", ROLE_CANARY},
	{"buffer overflow", ROLE_FORTIFY},
	{"FD_SETSIZE", ROLE_FORTIFY},
	{"free(", ROLE_HEAP},
	{"alloc(", ROLE_HEAP},
	{"malloc_", ROLE_HEAP},
	{"_chunk(", ROLE_HEAP},
	{"corrupt", ROLE_HEAP},
	{"tcache", ROLE_HEAP},
	{"fastbin", ROLE_HEAP},
};

static unsigned role_of_message(const char *message)
{
	for (size_t i = 0; message && i < COUNT_OF(phrases); i++)
		if (strstr(message, phrases[i].text))
			return phrases[i].role;
	return 0;
}

/* The C library, or a static program. The innermost frame may lie in the vDSO. */
static struct module *aborting_module(const struct process *process, const struct incident *incident)
{
	const struct report_frame *frame;

	for (size_t i = incident->frame; (frame = task_frame(incident->task, i)); i++) {
		struct module *module = module_at(process, frame->site->pc);
		if (module && module->path)
			return module;
	}
	return NULL;
}

/* glibc never clears its message, so if anything else called abort(), that is the message of an earlier abort which a
 * handler left. `called` is the frame of abort(), of which an alias may be inlined or have jumped to it. */
static bool is_call_from_outside(const struct task *task, const struct report_frame *called)
{
	const struct report_frame *caller = called;

	while (caller <= vec_last(&task->native) && caller->site->roles & ROLE_ABORT)
		caller++;
	if (caller > vec_last(&task->native) || caller->after_gap)
		return false;
	if (caller->site->module != called->site->module)
		return true;
	/* In a static program, the library's cold code lies apart from the rest, but has reserved names. */
	return caller->site->function && !(called->site->roles & ROLE_SYSTEM) &&
	       !(caller->site->roles & ROLE_SUPPORT) && !glibc_roles_by_name(caller->site->function);
}

static const struct report_frame *frame_with_role(const struct task *task, size_t first, size_t end, unsigned roles)
{
	for (size_t i = first; i < end && i < task->native.count; i++)
		if (task->native.at[i].site->roles & roles)
			return &task->native.at[i];
	return NULL;
}

/* There is one message for all threads, and the last to fail replaces it. */
static bool has_rival(const struct incident *incident)
{
	vec_each (task, incident->tasks) {
		const struct report_frame *frame = frame_with_role(
			task, 0, SIZE_MAX, ROLE_ABORT | ROLE_ASSERT | ROLE_HEAP | ROLE_FORTIFY | ROLE_CANARY);
		if (task != incident->task && frame &&
		    !(frame->site->roles & ROLE_ABORT && is_call_from_outside(task, frame)))
			return true;
	}
	return false;
}

/* What the program passed to __assert_fail(). */
struct assertion {
	const char *expression, *file, *function; /* all or none */
	uint32_t line;
};

static struct assertion read_assertion(struct process *process, const struct incident *incident)
{
	const struct report_frame *caller = task_frame(incident->task, incident->ending.end);
	const char *called = caller && incident->ending.end > incident->frame ? caller[-1].site->function : NULL;
	const char *texts[IDIOM_ARGUMENTS] = {0};

	if (!called || incident->ending.broken || strcmp(demangle_plain_name(called), "assert_fail") != 0)
		return (struct assertion){0};
	struct call_constants call = constants_of_call(process, caller->site->pc);
	for (size_t i = 0; i < IDIOM_ARGUMENTS; i++)
		texts[i] = call.argument[i] ? memory_string(process, call.argument[i], MAX_MESSAGE_SIZE) : NULL;
	if (!texts[0] || !texts[1] || !texts[3] || !call.argument[2])
		return (struct assertion){0};
	warn_if_cut(process, texts[0], MAX_MESSAGE_SIZE);
	return (struct assertion){texts[0], texts[1], texts[3], (uint32_t)call.argument[2]};
}

/* Whether the message names the function and the line that failed in this thread. */
static bool names_caller(struct arena *arena, const struct incident *incident, const char *message)
{
	const struct report_frame *caller = task_frame(incident->task, incident->ending.end);
	const struct report_site *site = caller ? caller->site : NULL;

	return site && site->function && site->line && strstr(message, site->function) &&
	       strstr(message, arena_printf(arena, ":%" PRIu32 ": ", site->line));
}

/* Put together as the library would have. musl keeps no message at all. */
static const char *message_of_call(struct process *process, const struct incident *incident, bool as_glibc)
{
	struct assertion call = read_assertion(process, incident);

	if (!call.expression)
		return NULL;
	if (as_glibc)
		return arena_printf(process->arena, "%s:%" PRIu32 ": %s: Assertion `%s' failed.", call.file, call.line,
				    call.function, call.expression);
	return arena_printf(process->arena, "Assertion failed: %s (%s: %s: %" PRIu32 ")", call.expression, call.file,
			    call.function, call.line);
}

/* Of a message that another thread may have left: the one that is this thread's, or NULL. */
static const char *own_message(struct process *process, const struct incident *incident, const char *message)
{
	if (!(incident->ending.roles & ROLE_ASSERT))
		return NULL;
	const char *own = message_of_call(process, incident, true);
	if (own)
		return strstr(message, own) ? message : own;
	return names_caller(process->arena, incident, message) ? message : NULL;
}

void glibc_explain(void *process, const struct incident *incident, struct findings *out)
{
	unsigned roles = incident->ending.roles;

	if (!incident->aborted)
		return;
	const struct report_frame *called =
		frame_with_role(incident->task, incident->frame, incident->machinery.end, ROLE_ABORT);
	/* Without the library's file, only the caller's code tells that it called abort() itself. */
	bool direct = called ? is_call_from_outside(incident->task, called)
			     : (roles & ~incident->machinery.roles) == ROLE_ABORT;
	struct module *module = direct ? NULL : aborting_module(process, incident);
	const char *message = module ? abort_message(process, module) : NULL;
	/* The allocator aborts for nothing else, so what another thread found there is the same kind. */
	if (role_of_message(message) == ROLE_HEAP &&
	    (incident_frame_with(incident, "free") || incident_frame_with(incident, "alloc")))
		roles |= ROLE_HEAP;
	if (message && has_rival(incident))
		message = own_message(process, incident, message);
	else if (!message && roles & ROLE_ASSERT)
		message = message_of_call(process, incident, false);

	struct finding finding = finding_of_abort(roles | role_of_message(message));
	finding.specificity = SPECIFICITY_RUNTIME;
	finding.details = finding.message = message;
	if (message || roles != incident->ending.roles)
		findings_add(out, finding);
}
