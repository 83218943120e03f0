/* AddressSanitizer and its kin. gcc links them as libraries of their own, and clang into the program. */
#include "base/text.h"
#include "runtime/known_code.h"
#include "runtime/runtime.h"
#include "runtime/sanitizers/report.h"
#include "symbolize/symbols.h"

enum {
	MAX_INTERCEPTOR_FRAMES = 8
};

/* clang's checks, by the number that a trap holds, and by the name of the function that reports them. */
static const struct {
	const char *handler, *text;
} checks[] = {
	{"add_overflow", "integer overflow in an addition"},
	{"builtin_unreachable", "unreachable code was reached"},
	{"cfi_check_fail", "failed check of control flow"},
	{"divrem_overflow", "division by zero, or one that overflows"},
	{"dynamic_type_cache_miss", "object of the wrong dynamic type"},
	{"float_cast_overflow", "overflow in a conversion from floating point"},
	{"function_type_mismatch", "call through a pointer of the wrong type"},
	{"implicit_conversion", "implicit conversion that changes the value"},
	{"invalid_builtin", "invalid argument of a builtin"},
	{"invalid_objc_cast", "invalid cast"},
	{"load_invalid_value", "load of an invalid value"},
	{"missing_return", "end of a function without a value to return"},
	{"mul_overflow", "integer overflow in a multiplication"},
	{"negate_overflow", "integer overflow in a negation"},
	{"nullability_arg", "null argument"},
	{"nullability_return", "null result"},
	{"nonnull_arg", "null argument"},
	{"nonnull_return", "null result"},
	{"out_of_bounds", "index out of bounds"},
	{"pointer_overflow", "pointer overflow"},
	{"shift_out_of_bounds", "shift out of bounds"},
	{"sub_overflow", "integer overflow in a subtraction"},
	{"type_mismatch", "null, misaligned or too small object"},
	{"alignment_assumption", "false assumption of alignment"},
	{"vla_bound_not_positive", "array whose length is not positive"},
};

/* By a part of a function's name. The first that occurs decides: one tool may hold the code of another. */
static const struct {
	const char *part, *tool, *text;
} tools[] = {
	{"__ubsan", "UndefinedBehaviorSanitizer", NULL},
	{"__lsan::", "LeakSanitizer", NULL},
	{"__asan", "AddressSanitizer", NULL},
	{"__hwasan", "HWAddressSanitizer", NULL},
	{"__tsan::ReportRace", "ThreadSanitizer", "data race"},
	{"__tsan", "ThreadSanitizer", NULL},
	{"__msan_warning", "MemorySanitizer", "use of an uninitialized value"},
	{"__msan", "MemorySanitizer", NULL},
};

static bool is_own(const struct report_site *site)
{
	static const char *const modules[] = {"libasan.so",   "libubsan.so",  "liblsan.so", "libtsan.so",
					      "libhwasan.so", "libclang_rt.", NULL};
	static const char *const functions[] = {"__sanitizer",     "__asan", "__ubsan",  "__lsan",
						"__tsan",          "__msan", "__hwasan", "__interceptor_",
						"___interceptor_", NULL};

	return known_system_module(modules, site) || known_prefix(functions, site->function);
}

static unsigned role_of(void *self, const struct report_site *site)
{
	/* A stripped program still exports these. */
	static const char *const entries[] = {"__asan_report_", "__ubsan_handle_", "__msan_warning", "__asan::Report",
					      NULL};

	(void)self;
	return (is_own(site) ? ROLE_SUPPORT : 0) | (known_prefix(entries, site->function) ? ROLE_MACHINERY : 0);
}

/* In the program, an interceptor may go by the name of the function that it replaces, and its helpers by plain ones. */
static bool is_interceptor(struct process *process, const struct report_site *site)
{
	static const char *const helpers[] = {"printf_common", "scanf_common",    "MemcmpInterceptorCommon",
					      "StrstrCheck",   "read_iovec",      "write_iovec",
					      "operator new",  "operator delete", NULL};
	struct module *module = module_at(process, site->pc);

	return is_own(site) || known_prefix(helpers, site->function) ||
	       (module && site->symbol &&
		symbols_address(process, module, arena_printf(process->arena, "__interceptor_%s", site->symbol)));
}

/* The program's frame that the check was made for, or NULL. */
static const struct report_frame *checked_frame(struct process *process, const struct incident *incident)
{
	const struct report_frame *frame;

	for (size_t i = 0; i < MAX_INTERCEPTOR_FRAMES && !incident->ending.broken; i++) {
		if (!(frame = task_frame(incident->task, incident->ending.end + i)) || frame->after_gap)
			break;
		if (!(frame->site->roles & (ROLE_SUPPORT | ROLE_LIBRARY)) && !is_interceptor(process, frame->site))
			return frame;
	}
	return NULL;
}

/* The frame that called abort(), if that is a sanitizer's. An interceptor of abort() itself only passes the call on. */
static const struct report_frame *reporting_frame(const struct incident *incident)
{
	for (size_t i = incident->frame; i < incident->ending.end; i++) {
		const struct report_frame *frame = task_frame(incident->task, i);
		const char *function = frame->site->function;
		if (is_own(frame->site) && !(function && (strstr(function, "interceptor") || !strstr(function, "__"))))
			return frame;
	}
	return NULL;
}

static const char *describe_check(struct process *process, const struct incident *incident,
				  const struct report_frame *checked)
{
	const struct report_frame *handler = incident_frame_with(incident, "__ubsan_handle_");
	const char *text = checked ? sanitizers_undefined_report(process, incident, checked) : NULL;

	for (size_t i = 0; i < COUNT_OF(checks) && handler && !text; i++)
		if (strstr(handler->site->function, checks[i].handler))
			text = checks[i].text;
	return text;
}

static struct finding explain_report(struct process *process, const struct incident *incident,
				     const struct report_frame *reporter)
{
	struct finding finding = {.specificity = SPECIFICITY_RUNTIME,
				  .reason = "sanitizer",
				  .what = "sanitizer's abort",
				  .task = incident->task,
				  .blamed = checked_frame(process, incident)};
	size_t tool = 0;

	while (tool < COUNT_OF(tools) && !incident_frame_with(incident, tools[tool].part))
		tool++;
	const char *name = tool < COUNT_OF(tools) ? tools[tool].tool : NULL, *text = name ? tools[tool].text : NULL;
	if (name && text_begins_with(name, "Undefined")) {
		text = describe_check(process, incident, task_frame(incident->task, incident->ending.end));
	} else if (!name || text_begins_with(name, "Address")) {
		struct sanitizer_report report =
			sanitizers_address_report(process, module_at(process, reporter->site->pc));
		finding.details = finding.message = report.message;
		if (report.access)
			finding.details = arena_printf(process->arena, "%s (%s)", report.message, report.access);
	}
	if (text)
		finding.details = finding.message = arena_printf(process->arena, "%s: %s", name, text);
	finding.details = finding.details ?: name;
	return finding;
}

static void explain(void *self, const struct incident *incident, struct findings *out)
{
	const struct report_frame *reporter = incident->aborted ? reporting_frame(incident) : NULL;

	if (reporter && !(incident->ending.roles & (ROLE_ASSERT | ROLE_TERMINATE | ROLE_PANIC)))
		findings_add(out, explain_report(self, incident, reporter));
	if (!incident->deliberate || incident->trap.kind != TRAP_CHECK)
		return;
	const char *text = incident->trap.check < COUNT_OF(checks) ? checks[incident->trap.check].text : NULL;
	findings_add(out, (struct finding){.specificity = SPECIFICITY_RUNTIME,
					   .reason = "sanitizer",
					   .what = "trap of a sanitizer's check",
					   .details = text,
					   .message = text});
}

static void *attach(const struct runtime_host *host)
{
	return host->process;
}

const struct runtime runtime_sanitizers = {
	.name = "sanitizers",
	.everywhere = true,
	.attach = attach,
	.role_of = role_of,
	.explain = explain,
};
