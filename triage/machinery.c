#include "triage/machinery.h"

#include "runtime/glibc.h"

/* By plain name. One that ends with '*' is a prefix. */
static const struct {
	const char *name;
	enum machinery_role role;
} functions[] = {
	{"raise", MACHINERY_RAISE},
	{"gsignal", MACHINERY_RAISE},
	{"kill", MACHINERY_RAISE},
	{"tgkill", MACHINERY_RAISE},
	{"pthread_kill*", MACHINERY_RAISE},
	{"sigqueue", MACHINERY_RAISE},
	{"abort", MACHINERY_ABORT},
	{"assert", MACHINERY_ASSERT},
	{"assert_fail", MACHINERY_ASSERT},
	{"assert_fail_base", MACHINERY_ASSERT},
	{"assert_perror_fail", MACHINERY_ASSERT},
	{"std::__glibcxx_assert_fail", MACHINERY_ASSERT},
	{"g_assertion_message*", MACHINERY_ASSERT},
	{"malloc_printerr", MACHINERY_HEAP},
	{"malloc_assert", MACHINERY_HEAP},
	{"stack_chk_fail*", MACHINERY_CANARY},
	{"chk_fail", MACHINERY_FORTIFY},
	{"std::terminate", MACHINERY_TERMINATE},
	{"cxxabiv1::__terminate", MACHINERY_TERMINATE},
	{"gnu_cxx::__verbose_terminate_handler", MACHINERY_TERMINATE},
	{"clang_call_terminate", MACHINERY_TERMINATE},
	{"cxa_call_terminate", MACHINERY_TERMINATE},
	{"cxa_throw*", MACHINERY_TERMINATE},
	{"cxa_rethrow", MACHINERY_TERMINATE},
	{"std::rethrow_exception", MACHINERY_TERMINATE},
	{"std::panicking::*", MACHINERY_PANIC},
	{"core::panicking::*", MACHINERY_PANIC},
	{"runtime.gopanic", MACHINERY_PANIC},
	{"aeabi_idiv0", MACHINERY_DIVIDE},
	{"aeabi_ldiv0", MACHINERY_DIVIDE},
	/* What a static program has in the place of whole libraries. */
	{"kernel_vsyscall", MACHINERY_OTHER},
	{"kernel_syscall_via*", MACHINERY_OTHER},
	{"dl_sysinfo_int80", MACHINERY_OTHER},
	{"do_syscall", MACHINERY_OTHER},
	{"syscall", MACHINERY_OTHER},
	{"restore_sigs", MACHINERY_OTHER},
	{"message", MACHINERY_OTHER},
	{"message_impl", MACHINERY_OTHER},
	{"fatal", MACHINERY_OTHER},
	{"fortify_fail*", MACHINERY_OTHER},
	{"int_free*", MACHINERY_OTHER},
	{"int_malloc", MACHINERY_OTHER},
	{"int_realloc", MACHINERY_OTHER},
	{"sysmalloc", MACHINERY_OTHER},
	{"malloc_consolidate", MACHINERY_OTHER},
	{"unlink_chunk", MACHINERY_OTHER},
	{"munmap_chunk", MACHINERY_OTHER},
	{"malloc", MACHINERY_OTHER},
	{"calloc", MACHINERY_OTHER},
	{"realloc", MACHINERY_OTHER},
	{"free", MACHINERY_OTHER},
	{"cfree", MACHINERY_OTHER},
	{"cxa_pure_virtual", MACHINERY_OTHER},
	{"gxx_personality_v0", MACHINERY_OTHER},
	{"Unwind_*", MACHINERY_OTHER},
	{"std::__throw_*", MACHINERY_OTHER},
	/* Rust and Go link their runtimes into the program. */
	{"std::sys::*", MACHINERY_OTHER},
	{"std::sys_common::backtrace::*", MACHINERY_OTHER},
	{"std::process::abort", MACHINERY_OTHER},
	{"panic_abort::*", MACHINERY_OTHER},
	{"rustc::*", MACHINERY_OTHER},
	{"rust_panic", MACHINERY_OTHER},
	{"rust_start_panic", MACHINERY_OTHER},
	{"rust_begin_unwind", MACHINERY_OTHER},
	{"core::result::unwrap_failed", MACHINERY_OTHER},
	{"core::option::unwrap_failed", MACHINERY_OTHER},
	{"core::option::expect_failed", MACHINERY_OTHER},
	{"runtime.*", MACHINERY_OTHER},
};

const char *machinery_plain_name(const char *function)
{
	static const char *const prefixes[] = {"__GI_", "__libc_", "_"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		while (strncmp(function, prefixes[i], strlen(prefixes[i])) == 0)
			function += strlen(prefixes[i]);
	return function;
}

bool machinery_in_runtime(const struct report_site *site)
{
	return site->module && glibc_is_runtime(site->module->name);
}

static unsigned role_of(const char *function)
{
	const char *name = machinery_plain_name(function);
	size_t length = strlen(name);

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		size_t stem = strcspn(functions[i].name, "*");
		if (strncmp(name, functions[i].name, stem) != 0 || (!functions[i].name[stem] && length != stem))
			continue;
		/* A program may well have a message() or fatal() of its own. */
		if (function == name && (strcmp(name, "message") == 0 || strcmp(name, "fatal") == 0))
			return 0;
		return functions[i].role;
	}
	return name != function && length > 4 && strcmp(name + length - 4, "_chk") == 0 ? MACHINERY_OTHER : 0;
}

/* A fortified function is a wrapper that the header inlines around the call of its checking twin. */
static bool is_fortified_wrapper(const struct report_site *site, unsigned roles)
{
	return roles & MACHINERY_FORTIFY && site->inlined && site->file && strstr(site->file, "/bits/");
}

struct machinery machinery_from(const struct report_thread *thread, size_t first)
{
	struct machinery run = {first, 0};

	for (size_t i = first; i < thread->frames.count; i++) {
		const struct report_frame *frame = &thread->frames.at[i];
		const struct report_site *site = frame->site;
		unsigned role = site->function ? role_of(site->function) : 0;
		if (role || frame->trampoline || machinery_in_runtime(site) || is_fortified_wrapper(site, run.roles)) {
			run = (struct machinery){i + 1, run.roles | role};
			if (frame->trampoline && !site->inlined)
				break;
		} else if (!site->inlined && site->function) {
			/* An inlined or nameless frame belongs to the run only if the run goes on behind it. */
			break;
		}
	}
	return run;
}
