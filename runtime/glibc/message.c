#include "runtime/glibc/message.h"

#include "symbolize/demangle.h"
#include "symbolize/symbols.h"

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

/* `module` holds abort(). */
static const char *abort_message(struct process *process, struct module *module)
{
	uint64_t variable = symbols_address(process, module, "__abort_msg"), pointer = 0;
	char *text = NULL;

	if (!variable)
		text = search_message(process);
	else if (memory_word(process, variable, &pointer) && pointer)
		text = read_message(process, pointer);
	for (size_t length = text ? strlen(text) : 0; length && text[length - 1] == '\n'; length--)
		text[length - 1] = '\0';
	return text && *text ? text : NULL;
}

/* Parts of glibc's messages. The first that occurs decides. */
static const struct {
	const char *text;
	enum site_role role;
} phrases[] = {
	{"malloc assertion", ROLE_HEAP}, {": malloc.c:", ROLE_HEAP},
	{"Assertion `", ROLE_ASSERT},    {"assertion failed", ROLE_ASSERT},
	{"stack smashing", ROLE_CANARY}, {"buffer overflow", ROLE_FORTIFY},
	{"FD_SETSIZE", ROLE_FORTIFY},    {"free(", ROLE_HEAP},
	{"alloc(", ROLE_HEAP},           {"malloc_", ROLE_HEAP},
	{"_chunk(", ROLE_HEAP},          {"corrupt", ROLE_HEAP},
	{"tcache", ROLE_HEAP},           {"fastbin", ROLE_HEAP},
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

/* glibc never clears its message, so after a direct call it is that of an earlier abort which a handler left. */
static bool program_called_abort(const struct incident *incident)
{
	const struct report_frame *caller = task_frame(incident->task, incident->machinery.end);

	if (!caller || incident->machinery.end == incident->frame)
		return false;
	const struct report_site *last = caller[-1].site;
	return last->function && strcmp(demangle_plain_name(last->function), "abort") == 0 &&
	       (caller->site->function || caller->site->module != last->module);
}

void glibc_explain(void *process, const struct incident *incident, struct findings *out)
{
	struct module *module =
		incident->aborted && !program_called_abort(incident) ? aborting_module(process, incident) : NULL;
	const char *message = module ? abort_message(process, module) : NULL;
	struct finding finding = finding_of_abort(incident->ending.roles | role_of_message(message));

	finding.specificity = SPECIFICITY_RUNTIME;
	finding.details = finding.message = message;
	if (message)
		findings_add(out, finding);
}
