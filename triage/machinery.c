#include "triage/machinery.h"

#include "runtime/glibc.h"

/* By plain name. One that ends with '*' is a prefix. One that begins with '_' counts only if the full name does too. */
struct known_function {
	const char *name;
	enum machinery_role role;
};

/* A program may have functions of its own with these names. */
static const struct known_function c_library[] = {
	{"raise", MACHINERY_RAISE},
	{"gsignal", MACHINERY_RAISE},
	{"kill", MACHINERY_RAISE},
	{"tgkill", MACHINERY_RAISE},
	{"pthread_kill*", MACHINERY_RAISE},
	{"sigqueue", MACHINERY_RAISE},
	{"abort", MACHINERY_ABORT},
	{"_assert", MACHINERY_ASSERT},
	{"_assert_fail", MACHINERY_ASSERT},
	{"_assert_fail_base", MACHINERY_ASSERT},
	{"_assert_perror_fail", MACHINERY_ASSERT},
	{"malloc_printerr", MACHINERY_HEAP},
	{"_malloc_assert", MACHINERY_HEAP},
	{"_chk_fail", MACHINERY_FORTIFY},
	/* What a static program has in the place of the whole library. */
	{"_kernel_vsyscall", MACHINERY_OTHER},
	{"_kernel_syscall_via*", MACHINERY_OTHER},
	{"_dl_sysinfo_int80", MACHINERY_OTHER},
	{"_do_syscall", MACHINERY_OTHER},
	{"syscall", MACHINERY_OTHER},
	{"_restore_sigs", MACHINERY_OTHER},
	{"_message", MACHINERY_OTHER},
	{"_message_impl", MACHINERY_OTHER},
	{"_fatal", MACHINERY_OTHER},
	{"_fortify_fail*", MACHINERY_OTHER},
	{"_int_free*", MACHINERY_OTHER},
	{"_int_malloc", MACHINERY_OTHER},
	{"_int_realloc", MACHINERY_OTHER},
	{"_int_memalign", MACHINERY_OTHER},
	{"_mid_memalign", MACHINERY_OTHER},
	{"sysmalloc", MACHINERY_OTHER},
	{"malloc_consolidate", MACHINERY_OTHER},
	{"unlink_chunk", MACHINERY_OTHER},
	{"munmap_chunk", MACHINERY_OTHER},
	{"mremap_chunk", MACHINERY_OTHER},
	{"malloc", MACHINERY_OTHER},
	{"calloc", MACHINERY_OTHER},
	{"realloc", MACHINERY_OTHER},
	{"reallocarray", MACHINERY_OTHER},
	{"memalign", MACHINERY_OTHER},
	{"posix_memalign", MACHINERY_OTHER},
	{"aligned_alloc", MACHINERY_OTHER},
	{"free", MACHINERY_OTHER},
	{"cfree", MACHINERY_OTHER},
	{"strdup", MACHINERY_OTHER},
	{"strndup", MACHINERY_OTHER},
	{0},
};

/* These may be linked into any module. */
static const struct known_function other_runtimes[] = {
	{"std::__glibcxx_assert_fail", MACHINERY_ASSERT},
	{"g_assertion_message*", MACHINERY_ASSERT},
	{"_stack_chk_fail*", MACHINERY_CANARY},
	{"std::terminate", MACHINERY_TERMINATE},
	{"_cxxabiv1::__terminate", MACHINERY_TERMINATE},
	{"_gnu_cxx::__verbose_terminate_handler", MACHINERY_TERMINATE},
	{"_clang_call_terminate", MACHINERY_TERMINATE},
	{"_cxa_call_terminate", MACHINERY_TERMINATE},
	{"_cxa_throw*", MACHINERY_TERMINATE},
	{"_cxa_rethrow", MACHINERY_TERMINATE},
	{"std::rethrow_exception", MACHINERY_TERMINATE},
	{"std::panicking::*", MACHINERY_PANIC},
	{"core::panicking::*", MACHINERY_PANIC},
	{"runtime.gopanic", MACHINERY_PANIC},
	{"_aeabi_idiv0", MACHINERY_DIVIDE},
	{"_aeabi_ldiv0", MACHINERY_DIVIDE},
	{"_cxa_pure_virtual", MACHINERY_OTHER},
	{"_gxx_personality_v0", MACHINERY_OTHER},
	{"_Unwind_*", MACHINERY_OTHER},
	{"std::__throw_*", MACHINERY_OTHER},
	{"operator new*", MACHINERY_OTHER},
	{"operator delete*", MACHINERY_OTHER},
	{"std::sys::*", MACHINERY_OTHER},
	{"std::sys_common::backtrace::*", MACHINERY_OTHER},
	{"std::process::abort", MACHINERY_OTHER},
	{"panic_abort::*", MACHINERY_OTHER},
	{"_rustc::*", MACHINERY_OTHER},
	{"rust_panic", MACHINERY_OTHER},
	{"_rust_start_panic", MACHINERY_OTHER},
	{"rust_begin_unwind", MACHINERY_OTHER},
	{"core::result::unwrap_failed", MACHINERY_OTHER},
	{"core::option::unwrap_failed", MACHINERY_OTHER},
	{"core::option::expect_failed", MACHINERY_OTHER},
	{"runtime.*", MACHINERY_OTHER},
	{0},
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

static unsigned role_in(const struct known_function *known, const char *function)
{
	const char *name = machinery_plain_name(function);

	for (; known->name; known++) {
		bool reserved = *known->name == '_';
		const char *pattern = known->name + reserved;
		size_t stem = strcspn(pattern, "*");
		if (strncmp(name, pattern, stem) == 0 && (pattern[stem] || !name[stem]) &&
		    (!reserved || name != function))
			return known->role;
	}
	return 0;
}

static bool is_checking_twin(const char *function)
{
	size_t length = strlen(function);

	return *function == '_' && length > strlen("_chk") && strcmp(function + length - strlen("_chk"), "_chk") == 0;
}

static unsigned role_of(const char *function, bool may_be_c_library)
{
	unsigned role = role_in(other_runtimes, function);

	if (role || !may_be_c_library)
		return role;
	role = role_in(c_library, function);
	return !role && is_checking_twin(function) ? MACHINERY_OTHER : role;
}

/* The header inlines it around the call of a function or of its checking twin. */
static bool is_fortified_wrapper(const struct report_site *site)
{
	return site->inlined && site->file && strstr(site->file, "/bits/") && site->function &&
	       !strstr(site->function, "::") && strstr(site->file, "/include/");
}

/* Whether a frame belongs to a run if that goes on behind it. */
static bool is_undecided(const struct report_site *site, bool may_be_c_library)
{
	return site->inlined || !site->function || (may_be_c_library && !site->file && *site->function == '_');
}

struct machinery machinery_from(const struct report_thread *thread, size_t first)
{
	struct machinery run = {first, 0};
	bool shared = false; /* the C library is a module of its own */

	for (size_t i = first; i < thread->frames.count; i++) {
		const struct report_frame *frame = &thread->frames.at[i];
		const struct report_site *site = frame->site;
		bool in_runtime = machinery_in_runtime(site);
		unsigned role = site->function ? role_of(site->function, in_runtime || !shared) : 0;
		shared |= in_runtime && site->module->path;
		/* What the runtime called is the program's, with a name or without. */
		if ((in_runtime || frame->trampoline) && run.end < i)
			break;
		if (role || frame->trampoline || in_runtime || (run.end == i && is_fortified_wrapper(site))) {
			run = (struct machinery){i + 1, run.roles | role};
			if (frame->trampoline && !site->inlined)
				break;
		} else if (!is_undecided(site, !shared)) {
			break;
		}
	}
	return run;
}

static bool is_standard_library(const char *function)
{
	static const char *const prefixes[] = {
		"std::",       "__gnu_cxx::",  "core::option::",   "core::result::", "core::slice::",
		"core::str::", "core::cell::", "alloc::raw_vec::", "alloc::vec::",   "alloc::alloc::"};

	for (size_t i = 0; function && i < COUNT_OF(prefixes); i++)
		if (strncmp(function, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return false;
}

size_t machinery_caller(const struct report_thread *thread, size_t index)
{
	for (size_t i = index; i < thread->frames.count; i++) {
		const struct report_frame *frame = &thread->frames.at[i];
		if (machinery_in_runtime(frame->site) || (frame->after_gap && i > index))
			break;
		if (!is_standard_library(frame->site->function))
			return i;
	}
	return index;
}
