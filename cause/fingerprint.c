#include "cause/fingerprint.h"

#include "base/deflate.h"
#include "base/text.h"
#include "cause/hangs.h"
#include "cause/origin.h"
#include "cause/recursion.h"
#include "cause/signature.h"

#include <inttypes.h>

enum {
	FINGERPRINT_VERSION = 1,
	MOST_NAMED = 5,      /* of native functions, and as many of scripts' */
	MOST_FUNCTIONS = 16, /* one without a name may be a runtime's, so more of those count */
	MOST_FRAMES = 1 << 16,
};

struct names {
	const char *at[MOST_FUNCTIONS];
	size_t count, named;
};

static void hash_line(uint64_t *hash, const char *line)
{
	if (line)
		*hash = deflate_crc64(*hash, line, strlen(line));
	*hash = deflate_crc64(*hash, "\n", 1);
}

static bool is_full(const struct names *names)
{
	return names->count == MOST_FUNCTIONS || names->named == MOST_NAMED;
}

static void add_once(struct names *names, const char *name, bool named)
{
	if (!name || is_full(names))
		return;
	for (size_t i = 0; i < names->count; i++)
		if (strcmp(names->at[i], name) == 0)
			return;
	names->at[names->count++] = name;
	names->named += named;
}

/* Every script has its main or its <module>. */
static const char *script_name(struct arena *arena, const struct report_site *site)
{
	return arena_printf(arena, "%s %s", site->file ? text_base_name(site->file) : "", site->function ?: "");
}

/* What is called on the way to a script is its interpreter, so native frames count only below the innermost one. */
static void hash_frames(uint64_t *hash, const struct inquiry *inquiry, const struct report_frame *first)
{
	const struct report_frames *frames = &inquiry->culprit->report.frames;
	const struct report_frame *callee = NULL;
	struct names native = {0}, scripted = {0};
	bool native_ended = false;
	size_t seen = 0;

	vec_each (frame, frames) {
		if (frame->walked < first->walked || (frame->virtual && !frame->scripted))
			continue;
		if ((frame->after_gap && frame->walked > first->walked) || is_full(&scripted) || ++seen > MOST_FRAMES)
			break;
		native_ended |= frame->scripted || is_full(&native);
		if (native_ended && task_is_all_native(inquiry->culprit))
			break;
		if (frame->scripted && origin_is_programs_own(frame))
			add_once(&scripted, script_name(inquiry->arena, frame->site), true);
		if (!native_ended && origin_is_programs_own(frame)) {
			if (callee && callee->site->roles & ROLE_SYSTEM && !native.count)
				add_once(&native, signature_line_for_frame(inquiry->arena, callee, frame), false);
			const char *name = signature_line_for_frame(inquiry->arena, frame, NULL);
			add_once(&native, name, frame->site->function != NULL);
		}
		callee = frame;
	}
	for (size_t i = 0; i < native.count; i++)
		hash_line(hash, native.at[i]);
	for (size_t i = 0; i < scripted.count; i++)
		hash_line(hash, scripted.at[i]);
	/* Without any code of the program's own, the library's frames are all that tells bugs apart. */
	if (!native.count && !scripted.count)
		hash_line(hash, inquiry->report->crash.signature);
}

/* Most messages hold data that differs from crash to crash. These parts do not. */
static const char *constant_part(struct arena *arena, const struct report_crash *crash)
{
	static const char mark[] = "Sanitizer: ";
	const char *error = crash->message ? strstr(crash->message, mark) : NULL;

	if (error && crash->reason && strcmp(crash->reason, "sanitizer") == 0)
		return arena_string(arena, error + strlen(mark), strcspn(error + strlen(mark), " :\n0123456789"));
	return crash->message && strcmp(crash->kind, "assertion") == 0 ? signature_assertion_of(crash->message) : NULL;
}

void fingerprint_set(struct inquiry *inquiry, size_t first)
{
	struct report_crash *crash = &inquiry->report->crash;
	const struct report_frame *frame = task_frame(inquiry->culprit, first);
	const struct report_site *origin = crash->origin;
	struct recursion recursion = {0};
	uint64_t hash = 0;

	hash_line(&hash, crash->kind);
	hash_line(&hash, crash->reason);
	hash_line(&hash, crash->exception_type);
	hash_line(&hash, constant_part(inquiry->arena, crash));
	/* Where the stack ran out is chance, and so is the thread that takes a signal from outside. */
	if (strcmp(crash->kind, "stack-overflow") == 0)
		recursion = recursion_find(inquiry, &inquiry->culprit->report.frames);
	vec_each (name, &recursion.names)
		hash_line(&hash, *name);
	const char *hang = hangs_functions(inquiry);
	if (hang) {
		hash_line(&hash, hang);
	} else if (!recursion.names.count && (!frame || inquiry->report->deadlocks.count)) {
		hash_line(&hash, crash->signature);
	} else if (!recursion.names.count) {
		hash_frames(&hash, inquiry, frame);
		/* A runtime may know of one that no frame shows. */
		hash_line(&hash, !origin ? NULL : origin->function ?: origin->file ? text_base_name(origin->file) : NULL);
	}
	crash->fingerprint = arena_printf(inquiry->arena, "%016" PRIx64, hash);
	crash->fingerprint_version = FINGERPRINT_VERSION;
}
