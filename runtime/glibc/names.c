#include "runtime/glibc/names.h"

#include "runtime/known_code.h"

/* A program may have functions of its own with these names. */
static const struct known_function c_library[] = {
	{"raise", ROLE_RAISE},
	{"gsignal", ROLE_RAISE},
	{"kill", ROLE_RAISE},
	{"tgkill", ROLE_RAISE},
	{"pthread_kill*", ROLE_RAISE},
	{"sigqueue", ROLE_RAISE},
	{"abort", ROLE_ABORT},
	{"_assert", ROLE_ASSERT},
	{"_assert_fail", ROLE_ASSERT},
	{"_assert_fail_base", ROLE_ASSERT},
	{"_assert_perror_fail", ROLE_ASSERT},
	{"malloc_printerr", ROLE_HEAP},
	{"_malloc_assert", ROLE_HEAP},
	{"_chk_fail", ROLE_FORTIFY},
	/* What a static program has in the place of the whole library. */
	{"_kernel_vsyscall", ROLE_MACHINERY},
	{"_kernel_syscall_via*", ROLE_MACHINERY},
	{"_dl_sysinfo_int80", ROLE_MACHINERY},
	{"_do_syscall", ROLE_MACHINERY},
	{"syscall", ROLE_MACHINERY},
	{"_message", ROLE_MACHINERY},
	{"_message_impl", ROLE_MACHINERY},
	{"_fatal", ROLE_MACHINERY},
	{"_fortify_fail*", ROLE_MACHINERY},
	{"_int_free*", ROLE_MACHINERY},
	{"_int_malloc", ROLE_MACHINERY},
	{"_int_realloc", ROLE_MACHINERY},
	{"_int_memalign", ROLE_MACHINERY},
	{"_mid_memalign", ROLE_MACHINERY},
	{"sysmalloc", ROLE_MACHINERY},
	{"malloc_consolidate", ROLE_MACHINERY},
	{"unlink_chunk", ROLE_MACHINERY},
	{"munmap_chunk", ROLE_MACHINERY},
	{"mremap_chunk", ROLE_MACHINERY},
	{"malloc", ROLE_MACHINERY},
	{"calloc", ROLE_MACHINERY},
	{"realloc", ROLE_MACHINERY},
	{"reallocarray", ROLE_MACHINERY},
	{"memalign", ROLE_MACHINERY},
	{"posix_memalign", ROLE_MACHINERY},
	{"aligned_alloc", ROLE_MACHINERY},
	{"free", ROLE_MACHINERY},
	{"cfree", ROLE_MACHINERY},
	{"strdup", ROLE_MACHINERY},
	{"strndup", ROLE_MACHINERY},
	{0},
};

static bool is_checking_twin(const char *function)
{
	size_t length = strlen(function);

	return *function == '_' && length > strlen("_chk") && strcmp(function + length - strlen("_chk"), "_chk") == 0;
}

unsigned glibc_roles_by_name(const char *function)
{
	return known_function_roles(c_library, function) ?: function && is_checking_twin(function) ? ROLE_MACHINERY : 0;
}

bool glibc_is_entry_name(const char *name, bool interrupted)
{
	static const char *const entries[] = {"_start",          "_dl_start_user", "thread_start",     "__thread_start",
					      "__start_context", "__startcontext", "__makecontext_ret"};
	/* The parent runs these too, but only the child calls anything from them. */
	static const char *const clones[] = {"clone", "__clone", "clone3", "__clone3"};

	for (size_t i = 0; i < COUNT_OF(entries); i++)
		if (strcmp(name, entries[i]) == 0)
			return true;
	for (size_t i = 0; i < COUNT_OF(clones) && !interrupted; i++)
		if (strcmp(name, clones[i]) == 0)
			return true;
	return false;
}
