#include "runtime/rust/library.h"

#include "base/text.h"
#include "runtime/known_code.h"

#include <ctype.h>

enum {
	HASH_SUFFIX_LENGTH = sizeof "17h0123456789abcdefE" - 1 /* of the older mangling */
};

static const struct known_function machinery[] = {
	{"std::panicking::try*", 0},
	{"std::panicking::catch_unwind*", 0},
	{"std::panicking::*", ROLE_PANIC},
	{"core::panicking::*", ROLE_PANIC},
	{"std::sys::abort_internal", ROLE_MACHINERY},
	{"std::sys::unix::abort_internal", ROLE_MACHINERY},
	{"std::sys::pal::unix::abort_internal", ROLE_MACHINERY},
	{"std::sys::unix::stack_overflow::*", ROLE_MACHINERY},
	{"std::sys::pal::unix::stack_overflow::*", ROLE_MACHINERY},
	{"std::sys::backtrace::__rust_end_short_backtrace*", ROLE_MACHINERY},
	{"std::sys_common::backtrace::__rust_end_short_backtrace*", ROLE_MACHINERY},
	{"std::process::abort", ROLE_MACHINERY},
	{"panic_abort::*", ROLE_MACHINERY},
	{"core::result::unwrap_failed", ROLE_MACHINERY},
	{"core::option::unwrap_failed", ROLE_MACHINERY},
	{"core::option::expect_failed", ROLE_MACHINERY},
	{0},
};

/* The compiler reserves these, and until Rust 1.88 did not mangle them. */
static const struct known_function entry_points[] = {
	{"_rustc::*", ROLE_MACHINERY},
	{"rust_panic", ROLE_MACHINERY},
	{"_rust_start_panic", ROLE_MACHINERY},
	{"rust_begin_unwind", ROLE_MACHINERY},
	{"rust_oom", ROLE_MACHINERY},
	{"_rg_oom", ROLE_MACHINERY},
	{"_rust_alloc_error_handler", ROLE_MACHINERY},
	{0},
};

bool rust_is_library_file(const char *file)
{
	static const char *const crates[] = {"std/src/",          "core/src/",   "alloc/src/",  "panic_abort/src/",
					     "panic_unwind/src/", "unwind/src/", "std_detect/", "stdarch/",
					     "backtrace/",        NULL};
	static const char *const homes[] = {"/rustc/", "/usr/src/rustc-", "/usr/src/debug/rust", NULL};
	const char *library = strstr(file, "library/");

	if (text_begins_with(file, "/rust/deps/") || strstr(file, "/rustlib/src/rust/library/") ||
	    known_prefix(homes, file))
		return true;
	return library && known_prefix(crates, library + strlen("library/")) &&
	       (library == file || strstr(file, "/rustc-") || text_begins_with(file, "./library/"));
}

static bool is_rust_symbol(const char *symbol)
{
	size_t length = symbol ? strcspn(symbol, "@") : 0;

	if (length > 2 && text_begins_with(symbol, "_R") && isupper((unsigned char)symbol[2]))
		return true;
	if (!length || !text_begins_with(symbol, "_ZN"))
		return false;
	/* The optimizer may have added a suffix. */
	for (const char *hash = symbol; (hash = strstr(hash, "17h")); hash++)
		if (strspn(hash + 3, "0123456789abcdef") >= HASH_SUFFIX_LENGTH - 4 &&
		    hash[HASH_SUFFIX_LENGTH - 1] == 'E')
			return true;
	return false;
}

/* A method is "<TYPE>::name" or "<TYPE as TRAIT>::name". A built-in type has no crate, and leaves it to the trait. */
static bool is_library_name(const char *name)
{
	static const char *const crates[] = {
		"std::", "core::", "alloc::", "panic_abort::", "panic_unwind::", "hashbrown::", NULL};
	static const char *const marks[] = {"mut ", "const ", "dyn ", NULL};

	if (*name != '<')
		return known_prefix(crates, name);
	name += strspn(name, "<&*");
	if (known_prefix(marks, name))
		name = strchr(name, ' ') + 1;
	size_t word = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
	if (word && name[word] == ':')
		return known_prefix(crates, name);
	const char *trait = strstr(name, " as ");
	return !trait || known_prefix(crates, trait + strlen(" as "));
}

unsigned rust_roles(const struct report_site *site)
{
	bool is_rust = (site->language && strcmp(site->language, "rust") == 0) || is_rust_symbol(site->symbol);
	unsigned entry =
		site->function && (is_rust || !site->file) ? known_function_roles(entry_points, site->function) : 0;

	if (entry || !is_rust)
		return entry;
	if (site->file ? !rust_is_library_file(site->file) : !site->function || !is_library_name(site->function))
		return 0;
	return ROLE_LIBRARY | known_function_roles(machinery, site->function);
}

bool rust_is_failed_allocation(const struct report_site *site)
{
	static const char *const names[] = {"std::alloc::rust_oom", "rust_oom", "alloc::alloc::handle_alloc_error",
					    NULL};

	return rust_roles(site) && known_prefix(names, site->function);
}
