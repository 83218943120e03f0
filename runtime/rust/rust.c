/* Rust's standard library, which is linked into the program. */
#include "runtime/known_code.h"
#include "runtime/runtime.h"

static const struct known_function machinery[] = {
	{"std::panicking::*", ROLE_PANIC},
	{"core::panicking::*", ROLE_PANIC},
	{"std::sys::*", ROLE_MACHINERY},
	{"std::sys_common::backtrace::*", ROLE_MACHINERY},
	{"std::process::abort", ROLE_MACHINERY},
	{"panic_abort::*", ROLE_MACHINERY},
	{"_rustc::*", ROLE_MACHINERY},
	{"rust_panic", ROLE_MACHINERY},
	{"_rust_start_panic", ROLE_MACHINERY},
	{"rust_begin_unwind", ROLE_MACHINERY},
	{"core::result::unwrap_failed", ROLE_MACHINERY},
	{"core::option::unwrap_failed", ROLE_MACHINERY},
	{"core::option::expect_failed", ROLE_MACHINERY},
	{0},
};

static unsigned role_of(void *self, const struct report_site *site)
{
	static const char *const library[] = {
		"std::",        "core::option::",   "core::result::", "core::slice::",  "core::str::",
		"core::cell::", "alloc::raw_vec::", "alloc::vec::",   "alloc::alloc::", NULL};

	(void)self;
	return known_function_roles(machinery, site->function) |
	       (known_prefix(library, site->function) ? ROLE_LIBRARY : 0);
}

static void *attach(const struct runtime_host *host)
{
	return host->process;
}

const struct runtime runtime_rust = {
	.name = "rust",
	.everywhere = true,
	.attach = attach,
	.role_of = role_of,
};
