#include "cause/signature.h"

#include "base/deflate.h"
#include "base/text.h"
#include "cause/machinery.h"
#include "cause/recursion.h"
#include "cause/waits.h"
#include "process/signals.h"
#include "symbolize/demangle.h"

#include <inttypes.h>

enum {
	SIGNATURE_VERSION = 1,
	SIGNATURE_FRAMES = 5,
	UNNAMED_ABORT_FRAMES = 16,
	MAX_DEADLOCK_NAMES = 25,
};

struct lines {
	struct arena *arena;
	VEC(const char *) of;
	const struct module *program; /* or NULL */
	bool telling;                 /* one of them tells this program from others */
};

/* glibc picks among variants such as __strlen_avx2 and __strlen_evex by the CPU, and most of its memcpy are memmove. */
static const char *without_variant(struct arena *arena, const char *function)
{
	static const char *const families[] = {"__str", "__stp",  "__mem",    "__wcs",
					       "__wcp", "__wmem", "__rawmem", "__bzero"};
	static const char *const suffixes[] = {"_sse2", "_sse41", "_sse4_1", "_avx", "_avx2", "_fma", "_fma4"};
	const char *suffix = strrchr(function, '_');

	for (size_t i = 0; i < COUNT_OF(families); i++)
		if (text_begins_with(function, families[i]))
			function = arena_string(arena, function + 2, strcspn(function + 2, "_"));
	for (size_t i = 0; i < COUNT_OF(suffixes) && text_begins_with(function, "__"); i++)
		if (strcmp(suffix, suffixes[i]) == 0)
			return arena_string(arena, function + 2,
					    suffix > function + 2 ? (size_t)(suffix - function - 2) : 0);
	return strcmp(function, "memmove") == 0 ? "memcpy" : function;
}

static void add_once(struct lines *lines, const char *line)
{
	vec_each (earlier, &lines->of)
		if (strcmp(*earlier, line) == 0)
			return;
	vec_push(lines->arena, &lines->of, line);
}

/* Of a run of frames in the C runtime only the function that the program called counts, and only by its name: the
 * rest depends on the library's version, on its debug information and on the CPU. */
const char *signature_line_for_frame(struct arena *arena, const struct report_frame *frame,
				     const struct report_frame *caller)
{
	const struct report_site *site = frame->site;

	if (frame->trampoline || !site->module)
		return NULL;
	if (!(site->roles & ROLE_SYSTEM))
		return without_variant(arena, recursion_name_of(arena, site));
	if (!caller || caller->site->roles & ROLE_SYSTEM || !site->symbol ||
	    text_begins_with(site->symbol, "__libc_start"))
		return NULL;
	return demangle_plain_name(without_variant(arena, site->function));
}

/* Tail calls are known only with debug information. */
static const struct report_frame *caller_on_stack(const struct task *task, size_t index)
{
	while (++index < task->native.count)
		if (!task->native.at[index].virtual)
			return &task->native.at[index];
	return NULL;
}

/* Every program has these two functions. A frame without one stands as its module's build ID. */
static bool is_telling(const struct lines *lines, const struct report_site *site, bool beyond_gap)
{
	if (!site->function)
		return lines->program && site->module->start == lines->program->start;
	return strcmp(site->function, "_start") != 0 && !(beyond_gap && strcmp(site->function, "main") == 0);
}

static void add_frames(struct lines *lines, const struct task *task, size_t first, size_t most)
{
	const struct report_site *previous = NULL;
	bool beyond_gap = false;

	for (size_t i = first; i < task->native.count && lines->of.count < most; i++) {
		const struct report_frame *frame = &task->native.at[i];
		if (frame->after_gap && lines->of.count)
			break;
		const char *line = frame->virtual || frame->site == previous
					   ? NULL
					   : signature_line_for_frame(lines->arena, frame, caller_on_stack(task, i));
		previous = frame->site;
		beyond_gap |= frame->after_gap && i > first;
		if (line) {
			add_once(lines, line);
			lines->telling |= is_telling(lines, frame->site, beyond_gap);
		}
		if (line && strcmp(line, "main") == 0)
			break;
	}
}

static int compare_lines(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The functions that called the library in each thread of a deadlock. */
static void add_deadlock(struct lines *lines, const struct inquiry *inquiry)
{
	vec_each (task, inquiry->tasks) {
		size_t caller = task->deadlocked ? machinery_from(task, 0).end : SIZE_MAX;
		if (caller < task->native.count && lines->of.count < MAX_DEADLOCK_NAMES)
			add_once(lines, recursion_name_of(lines->arena, task->native.at[caller].site));
	}
	vec_sort(&lines->of, compare_lines);
}

/* The message of a failed assertion is "PROGRAM: FILE:LINE: FUNCTION: Assertion `EXPRESSION' failed." */
const char *signature_assertion_of(const char *message)
{
	for (const char *colon = message; (colon = strchr(colon, ':')); colon++) {
		size_t digits = strspn(colon + 1, "0123456789");
		if (digits && text_begins_with(colon + 1 + digits, ": ")) {
			const char *expression = strchr(colon, '`');
			return expression ? expression : colon + 1 + digits;
		}
	}
	return message;
}

/* Messages that were learnt of later would change the signatures that exist. */
static bool has_message_of_version_1(const struct report_crash *crash)
{
	return crash->message && strcmp(crash->kind, "assertion") == 0 && !crash->reason &&
	       !text_begins_with(crash->message, "Assertion failed: ");
}

static const char *identity_of(const struct process *process)
{
	const struct module *program = process->executable;

	if (program && program->build_id.size)
		return elf_build_id_text(process->arena, program->build_id);
	return program ? program->name : process->name ?: "";
}

static void hash_line(uint64_t *hash, const char *line)
{
	*hash = deflate_crc64(deflate_crc64(*hash, line, strlen(line)), "\n", 1);
}

void signature_set(struct inquiry *inquiry, size_t first)
{
	struct report_crash *crash = &inquiry->report->crash;
	const struct task *task = inquiry->culprit;
	struct lines lines = {.arena = inquiry->arena, .program = inquiry->process->executable};
	uint64_t hash = 0;

	/* Where the stack ran out is chance, and so is the thread that takes a signal from outside. */
	if (strcmp(crash->kind, "stack-overflow") == 0) {
		struct recursion recursion = recursion_find(inquiry, &task->native);
		vec_each (name, &recursion.names)
			vec_push(inquiry->arena, &lines.of, *name);
	} else if ((strcmp(crash->kind, "snapshot") == 0 || strcmp(crash->kind, "killed") == 0) &&
		   waits_deadlock_on_mutexes(inquiry)) {
		add_deadlock(&lines, inquiry);
	}
	/* In a stripped static program, nothing tells where the frames of abort() and its callers in the library end.
	 */
	bool from_abort = first == 0 && crash->signal_number == SIGNAL_ABRT && strcmp(crash->kind, "killed") != 0;
	lines.telling = lines.of.count > 0;
	if (!lines.of.count)
		add_frames(&lines, task, first, from_abort ? UNNAMED_ABORT_FRAMES : SIGNATURE_FRAMES);
	if (!lines.telling)
		vec_push(inquiry->arena, &lines.of, identity_of(inquiry->process));

	hash_line(&hash, crash->kind);
	vec_each (line, &lines.of)
		hash_line(&hash, *line);
	if (crash->exception_type)
		hash_line(&hash, crash->exception_type);
	if (has_message_of_version_1(crash))
		hash_line(&hash, signature_assertion_of(crash->message));
	crash->signature = arena_printf(inquiry->arena, "%016" PRIx64, hash);
	crash->signature_version = SIGNATURE_VERSION;
}
