/* Neither library keeps the text that it prints, so that is read from the code that made the call. */
#include "runtime/cxx/assertion.h"

#include "arch/constants.h"
#include "base/text.h"
#include "runtime/cut_text.h"

#include <inttypes.h>

enum {
	MAX_TEXT_LENGTH = 1024
};

static struct finding failed_check(const char *message, const char *condition)
{
	return (struct finding){.specificity = SPECIFICITY_RUNTIME,
				.kind = "assertion",
				.reason = "library-assertion",
				.what = "failed assertion of the standard library",
				.details = condition,
				.message = message};
}

static const char *text_at(struct process *process, uint64_t address)
{
	return address ? cut_text_read(process, address, MAX_TEXT_LENGTH) : NULL;
}

static struct call_constants arguments_of(struct process *process, const struct incident *incident,
					  const struct report_frame *frame)
{
	uint64_t return_address = incident_return_address(incident, frame);

	return return_address ? constants_of_call(process, return_address) : (struct call_constants){0};
}

/* std::__glibcxx_assert_fail(file, line, function, condition) */
static struct finding of_libstdcxx(struct process *process, struct call_constants call)
{
	const char *file = text_at(process, call.argument[0]), *function = text_at(process, call.argument[2]);
	const char *condition = text_at(process, call.argument[3]);
	const char *text = condition ? arena_printf(process->arena, "Assertion '%s' failed.", condition) : NULL;

	if (!text || !file || !function || !call.argument[1])
		return failed_check(text, text);
	return failed_check(arena_printf(process->arena, "%s:%" PRIu32 ": %s: %s", file, (uint32_t)call.argument[1],
					 function, text),
			    text);
}

/* "FILE:LINE: assertion CONDITION failed: TEXT", in which newer releases name the library before "assertion". */
static struct finding of_libcxx(struct arena *arena, const char *text)
{
	const char *message = arena_string(arena, text, strcspn(text, "\n"));

	return failed_check(message, strstr(message, "assertion ") ?: message);
}

static bool explain_trap(struct arena *arena, const struct incident *incident, struct findings *out)
{
	static const char of_library[] = CXX_TRAP_PREFIX "$libc++$";
	const char *function = task_frame(incident->task, incident->frame)->site->function;

	if (!function || !text_begins_with(function, CXX_TRAP_PREFIX "$"))
		return false;
	const char *text = strchr(function + strlen(CXX_TRAP_PREFIX "$"), '$');
	if (text_begins_with(function, of_library))
		findings_add(out, of_libcxx(arena, text + 1));
	else if (text)
		findings_add(
			out,
			(struct finding){.specificity = SPECIFICITY_RUNTIME, .details = text + 1, .message = text + 1});
	return true;
}

bool cxx_explain_assertion(struct process *process, const struct incident *incident, struct findings *out)
{
	const struct report_frame *frame;

	if (!incident->aborted)
		return incident->deliberate && explain_trap(process->arena, incident, out);
	if ((frame = incident_frame_with(incident, "std::__glibcxx_assert_fail"))) {
		findings_add(out, of_libstdcxx(process, arguments_of(process, incident, frame)));
		return true;
	}
	if (incident_frame_with(incident, "std::__replacement_assert") ||
	    incident_frame_with(incident, "__gnu_debug::_Error_formatter")) {
		findings_add(out, failed_check(NULL, NULL));
		return true;
	}
	/* It takes a format, and also ends programs that were built without exceptions. */
	if (!(frame = incident_frame_with(incident, "::__libcpp_verbose_abort")))
		return false;
	struct call_constants call = arguments_of(process, incident, frame);
	const char *format = text_at(process, call.argument[0]);
	const char *text = format && strcmp(format, "%s") == 0 ? text_at(process, call.argument[1]) : NULL;
	if (text && strstr(text, "assertion "))
		findings_add(out, of_libcxx(process->arena, text));
	return true;
}
