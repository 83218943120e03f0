#include "runtime/hotspot/error.h"

#include "base/text.h"
#include "runtime/cut_text.h"
#include "runtime/managed.h"
#include "symbolize/symbols.h"

#include <inttypes.h>

/* VMError::_id is a signal's number, or this or above. */
#define INTERNAL_ERROR 0xe0000000u

#define JAVA_MEMORY_ERROR "OutOfMemory encountered: "

struct reporter {
	struct process *process;
	struct module *module;
};

static uint64_t variable(const struct reporter *reporter, const char *name)
{
	struct process *process = reporter->process;

	return symbols_address(process, reporter->module,
			       arena_printf(process->arena, "_ZN7VMError%zu%sE", strlen(name), name));
}

static const char *text_at(struct process *process, uint64_t address)
{
	const char *text = address ? cut_text_read(process, address, MANAGED_MAX_TEXT) : NULL;

	return text && *text ? text : NULL;
}

static const char *pointed_text(const struct reporter *reporter, const char *name)
{
	struct process *process = reporter->process;

	return text_at(process, managed_read(process, variable(reporter, name), process->encoding.word));
}

static const char *internal_error(const struct reporter *reporter, const char *detail)
{
	struct process *process = reporter->process;
	const char *file = pointed_text(reporter, "_filename");

	return arena_printf(process->arena, "Internal Error (%s:%" PRIu64 "): %s%s%s",
			    file ? text_base_name(file) : "?", managed_read(process, variable(reporter, "_lineno"), 4),
			    pointed_text(reporter, "_message") ?: "", detail ? ": " : "", detail ?: "");
}

void java_error_explain(struct process *process, struct module *module, const struct incident *incident,
			struct findings *out)
{
	struct reporter reporter = {process, module};
	uint64_t id = incident->aborted ? managed_read(process, variable(&reporter, "_id"), 4) : 0;
	struct finding finding = {.certainty = CERTAINTY_PROVEN, .specificity = SPECIFICITY_RUNTIME};

	if (id < INTERNAL_ERROR)
		return;
	const char *detail = text_at(process, variable(&reporter, "_detail_msg"));
	if (detail && text_begins_with(detail, JAVA_MEMORY_ERROR)) {
		finding.reason = "out-of-memory";
		finding.what = "the JVM ran out of memory";
		finding.message = detail;
		finding.exception_type = "java.lang.OutOfMemoryError";
	} else {
		finding.reason = "fatal-error";
		finding.what = "fatal error of the JVM";
		finding.message = internal_error(&reporter, detail);
	}
	findings_add(out, finding);
}
