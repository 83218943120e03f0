#include "runtime/sanitizers/report.h"

#include "symbolize/symbols.h"

#include <inttypes.h>

enum {
	HEAD_SIZE = 1024, /* of a report: its rule, its first line and the access */
	RULE_SIZE = 16,
	MAX_SEARCHED_MAPPING = 64 << 20,
	MAX_SEARCHED_PAGES = 64 << 10,
	STACK_BELOW_SP = 8 << 10,
	MAX_STACK_SIZE = 64 << 10,
	MAX_LINE_LENGTH = 512,
};

static const char *cut_at(struct arena *arena, const char *text, const char *end)
{
	const char *found = strstr(text, end);

	return arena_string(arena, text,
			    (size_t)min_u64(strcspn(text, "\n\033"), found ? (size_t)(found - text) : SIZE_MAX));
}

static struct sanitizer_report parse(struct process *process, uint64_t address)
{
	static const char mark[] = "==ERROR: ";
	const char *head = memory_string(process, address, HEAD_SIZE);
	const char *line = head && *head == '=' ? strstr(head, mark) : NULL;

	if (!line || !strstr(line, "AddressSanitizer: "))
		return (struct sanitizer_report){0};
	const char *access = strstr(line, "READ of size ") ?: strstr(line, "WRITE of size ");
	const char *message =
		cut_at(process->arena, cut_at(process->arena, line + strlen(mark), " at pc "), " in thread ");
	return (struct sanitizer_report){message, access ? cut_at(process->arena, access, " at ") : NULL};
}

/* The buffer has pages of its own. This reads the source itself and not the view of memory, because a slim core keeps
 * every page that the view served. */
static struct sanitizer_report search(struct process *process)
{
	struct sanitizer_report report = {0};
	size_t pages = 0;
	char rule[RULE_SIZE];

	vec_each (mapping, &process->memory.mappings) {
		if (mapping->path || !(mapping->flags & PF_W) || mapping->end - mapping->start > MAX_SEARCHED_MAPPING)
			continue;
		for (uint64_t at = 0; at < mapping->dumped && !report.message && ++pages < MAX_SEARCHED_PAGES;
		     at += MEMORY_PAGE_SIZE)
			if (process->source->read(process->source, mapping, mapping->start + at, rule, sizeof rule) ==
				    sizeof rule &&
			    memcmp(rule, "================", sizeof rule) == 0)
				report = parse(process, mapping->start + at);
	}
	return report;
}

struct sanitizer_report sanitizers_address_report(struct process *process, struct module *module)
{
	uint64_t pointer = module ? symbols_address(process, module, "_ZN6__asanL20error_message_bufferE") : 0;
	struct sanitizer_report report = {0};

	/* It points at the text, and in newer releases at a vector that does. */
	for (int level = 0; level < 2 && pointer && !report.message && memory_word(process, pointer, &pointer); level++)
		report = parse(process, pointer);
	return report.message ? report : search(process);
}

const char *sanitizers_undefined_report(struct process *process, const struct incident *incident,
					const struct report_frame *checked)
{
	static const char mark[] = " runtime error: ";
	uint64_t sp = task_frame(incident->task, incident->frame)->sp;
	struct stack_extent extent = mapping_stack(process, sp);
	uint64_t start = max_u64(extent.start, sp - min_u64(sp, STACK_BELOW_SP));
	const char *text = NULL;

	if (checked->sp <= start || checked->sp - start > MAX_STACK_SIZE)
		return NULL;
	struct bytes stack = memory_load(process, start, checked->sp - start);
	const char *first = (const char *)stack.data, *end = first + stack.size;
	const char *place =
		checked->site->line ? arena_printf(process->arena, ":%" PRIu32 ":", checked->site->line) : "";
	/* An earlier error that the program went on from may have left a line too. */
	for (const char *at = first; stack.size && (at = memmem(at, (size_t)(end - at), mark, strlen(mark))); at++) {
		size_t before = (size_t)min_u64((size_t)(at - first), sizeof ":4294967295:4294967295:");
		const char *rest = at + strlen(mark);
		const char *newline = memchr(rest, '\n', (size_t)min_u64((size_t)(end - rest), MAX_LINE_LENGTH));
		if (!newline || memchr(rest, '\0', (size_t)(newline - rest)) ||
		    !memmem(at - before, before, place, strlen(place)))
			continue;
		const char *found = arena_string(process->arena, rest, (size_t)(newline - rest));
		if (text && strcmp(text, found) != 0)
			return NULL;
		text = found;
	}
	return text;
}
