/* libstdc++ and libc++, whose templates are compiled into the program. */
#include "runtime/cxx/exception.h"
#include "runtime/known_code.h"
#include "runtime/runtime.h"

/* Where a callee saves registers in its caller's frame, they lie at most this far above that frame's sp. */
enum {
	REGISTER_SAVE_AREA = 160
};

static const struct known_function machinery[] = {
	{"std::__glibcxx_assert_fail", ROLE_ASSERT},
	{"std::terminate", ROLE_TERMINATE},
	{"_cxxabiv1::__terminate", ROLE_TERMINATE},
	{"_gnu_cxx::__verbose_terminate_handler", ROLE_TERMINATE},
	{"_clang_call_terminate", ROLE_TERMINATE},
	{"_cxa_call_terminate", ROLE_TERMINATE},
	{"_cxa_throw*", ROLE_TERMINATE},
	{"_cxa_rethrow", ROLE_TERMINATE},
	{"std::rethrow_exception", ROLE_TERMINATE},
	{"_cxa_pure_virtual", ROLE_MACHINERY},
	{"_gxx_personality_v0", ROLE_MACHINERY},
	{"_Unwind_*", ROLE_MACHINERY},
	{"std::__throw_*", ROLE_MACHINERY},
	{"operator new*", ROLE_MACHINERY},
	{"operator delete*", ROLE_MACHINERY},
	{0},
};

static unsigned role_of(void *self, const struct report_site *site)
{
	static const char *const modules[] = {"libstdc++.", "libc++.so", "libc++abi", NULL};
	static const char *const library[] = {"std::", "__gnu_cxx::", NULL};

	(void)self;
	return known_function_roles(machinery, site->function) | known_system_module(modules, site) |
	       (known_prefix(library, site->function) ? ROLE_LIBRARY : 0);
}

static void explain(void *self, const struct incident *incident, struct findings *out)
{
	struct process *process = self;
	const struct report_frame *thrower = task_frame(incident->task, incident->ending.end);

	if (!incident->aborted || !(incident->ending.roles & ROLE_TERMINATE) || !incident->registers ||
	    out->best->message)
		return;
	if (!thrower || !thrower->sp)
		thrower = vec_last(&incident->task->native);
	struct cxx_exception exception =
		cxx_current_exception(process, incident->registers, thrower->sp + REGISTER_SAVE_AREA);
	if (exception.type)
		findings_add(out, (struct finding){.specificity = SPECIFICITY_RUNTIME,
						   .kind = "uncaught-exception",
						   .what = arena_printf(process->arena, "uncaught exception of type %s",
									exception.type),
						   .details = exception.what,
						   .message = exception.what,
						   .exception_type = exception.type});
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
