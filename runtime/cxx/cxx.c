/* libstdc++ and libc++, whose templates are compiled into the program. */
#include "base/text.h"
#include "runtime/cxx/assertion.h"
#include "runtime/cxx/exception.h"
#include "runtime/cxx/noexcept.h"
#include "runtime/known_code.h"
#include "runtime/runtime.h"

/* Where a callee saves registers in its caller's frame, they lie at most this far above that frame's sp. */
enum {
	REGISTER_SAVE_AREA = 160
};

static const struct known_function machinery[] = {
	{"std::__glibcxx_assert_fail", ROLE_ASSERT},
	{"std::__replacement_assert", ROLE_ASSERT},
	{"_gnu_debug::_Error_formatter::_M_error", ROLE_ASSERT},
	{"std::terminate", ROLE_TERMINATE},
	{"_cxxabiv1::__terminate", ROLE_TERMINATE},
	{"_gnu_cxx::__verbose_terminate_handler", ROLE_TERMINATE},
	{"_clang_call_terminate", ROLE_TERMINATE},
	{"_cxa_call_terminate", ROLE_TERMINATE},
	{"_cxa_throw*", ROLE_TERMINATE},
	{"_cxa_rethrow", ROLE_TERMINATE},
	{"std::rethrow_exception", ROLE_TERMINATE},
	{"_cxa_pure_virtual", ROLE_MACHINERY},
	{"_cxa_deleted_virtual", ROLE_MACHINERY},
	{"_gxx_personality_v0", ROLE_TERMINATE},
	{"_cxa_call_unexpected", ROLE_TERMINATE},
	{"std::__terminate", ROLE_TERMINATE},
	{"_Unwind_*", ROLE_MACHINERY},
	{"std::__throw_*", ROLE_MACHINERY},
	{"operator new*", ROLE_MACHINERY},
	{"operator delete*", ROLE_MACHINERY},
	{0},
};

static bool is_library_file(const char *file)
{
	return strstr(file, "/c++/") || strstr(file, "libstdc++") || strstr(file, "libsupc++") ||
	       strstr(file, "libcxx");
}

static unsigned role_of(void *self, const struct report_site *site)
{
	static const char *const modules[] = {"libstdc++.", "libc++.so", "libc++abi", NULL};
	static const char *const library[] = {"std::", "__gnu_cxx::", "__cxxabiv1::", CXX_TRAP_PREFIX, NULL};
	unsigned system = known_system_module(modules, site);
	const char *function = site->function;

	(void)self;
	/* A program may specialize std::hash, and replace operator new. */
	if (!system && function && site->file && !is_library_file(site->file) &&
	    (text_begins_with(function, "std::hash<") || text_begins_with(function, "operator ")))
		return 0;
	bool in_header = site->inlined && site->file && strstr(site->file, "/include/c++/");
	return known_function_roles(machinery, function) | system |
	       (in_header || known_prefix(library, function) ? ROLE_LIBRARY : 0);
}

static struct cxx_exception find_exception(struct process *process, const struct incident *incident)
{
	const struct report_frame *thrower = task_frame(incident->task, incident->ending.end);

	if (!thrower || !thrower->sp)
		thrower = vec_last(&incident->task->native);
	return cxx_current_exception(process, incident->registers, thrower->sp + REGISTER_SAVE_AREA);
}

/* The destructor may be the library's, or inlined into the caller. */
static bool destroys_thread(const struct incident *incident)
{
	const struct report_frame *caller = task_frame(incident->task, incident->ending.end);
	const char *function = caller ? caller->site->function : NULL;

	return incident_frame_with(incident, "::thread::~thread") ||
	       (function && strcmp(function, "std::thread::~thread") == 0);
}

/* These two call std::terminate whatever exception is being handled at the time. */
static bool explain_misuse(const struct incident *incident, struct finding *finding)
{
	if (incident_frame_with(incident, "__cxa_pure_virtual")) {
		finding->reason = "pure-virtual-call";
		finding->what = "call of a pure virtual function";
		finding->details = "the object was not yet constructed, or already destroyed";
	} else if (incident->ending.roles & ROLE_TERMINATE && destroys_thread(incident)) {
		finding->details = "a std::thread was destroyed without join() or detach()";
	}
	return finding->details != NULL;
}

/* The function that broke its promise is to blame, whether or not the compiler's code has unwound the stack up to it.
 * Its table of handlers does not tell it from the functions that were inlined there. */
static void add_noexcept(struct process *process, const struct incident *incident, const struct finding *by_signal,
			 struct finding *finding)
{
	const struct report_frame *frame = cxx_noexcept_frame(process, incident);

	if (!frame)
		return;
	const char *function = frame->site->function;
	bool has_inlined = frame > incident->task->native.at && frame[-1].site->inlined;
	finding->reason = finding->reason ?: "noexcept";
	finding->details = arena_printf(process->arena, "%s%sstopped at noexcept%s%s%s", finding->details ?: "",
					finding->details ? "; " : "", function ? " in " : "", function ?: "",
					function && has_inlined ? ", or in a function that is inlined there" : "");
	if (!has_inlined && !(frame->site->roles & (ROLE_SYSTEM | ROLE_SUPPORT | ROLE_LIBRARY)) &&
	    by_signal->task == incident->task && by_signal->blamed && by_signal->blamed < frame) {
		finding->blamed = frame;
		finding->thrower = by_signal->blamed;
	}
}

static void explain(void *self, const struct incident *incident, struct findings *out)
{
	struct process *process = self;
	struct finding finding = {.specificity = SPECIFICITY_RUNTIME};

	if (cxx_explain_assertion(process, incident, out) || !incident->aborted || out->best->message)
		return;
	if (explain_misuse(incident, &finding)) {
		findings_add(out, finding);
		return;
	}
	if (!(incident->ending.roles & ROLE_TERMINATE) || !incident->registers)
		return;
	struct cxx_exception exception = find_exception(process, incident);
	if (!exception.type)
		return;
	finding.kind = "uncaught-exception";
	finding.reason = strcmp(exception.type, "std::bad_alloc") == 0 ? "out-of-memory" : NULL;
	finding.what = arena_printf(process->arena, "uncaught exception of type %s", exception.type);
	finding.message = exception.what;
	finding.details = exception.what && strcmp(exception.what, exception.type) != 0 ? exception.what : NULL;
	finding.exception_type = exception.type;
	add_noexcept(process, incident, out->best, &finding);
	findings_add(out, finding);
}

static void *attach(const struct runtime_host *host)
{
	return host->process;
}

const struct runtime runtime_cxx = {
	.name = "cxx",
	.everywhere = true,
	.attach = attach,
	.role_of = role_of,
	.explain = explain,
};
