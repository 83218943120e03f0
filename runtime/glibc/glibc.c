/* The GNU C library, and what compilers link beside it. */
#include "runtime/glibc/message.h"
#include "runtime/glibc/names.h"
#include "runtime/known_code.h"

static const char *const modules[] = {"libc.so", "libc-2.", "libpthread.so", "libpthread-2.", "ld-linux", "ld64.so",
				      "ld.so",   "ld-2.",   "libgcc_s.",     "[vdso]",        NULL};

/* The rest of the C library, and what compilers link for their languages. */
static const char *const support_modules[] = {
	"libm.so",   "libm-2.",      "libmvec.so",   "libdl.so",       "libdl-2.",       "librt.so",
	"librt-2.",  "libresolv.so", "libatomic.so", "libgfortran.so", "libquadmath.so", "libgnat-",
	"libgnarl-", "libgomp.so",   "libomp.so",    "libobjc.so",     "libunwind.so",   NULL};

/* These may be linked into any module. */
static const struct known_function helpers[] = {
	{"g_assertion_message*", ROLE_ASSERT},
	{"_stack_chk_fail*", ROLE_CANARY},
	{"_aeabi_idiv0", ROLE_DIVIDE},
	{"_aeabi_ldiv0", ROLE_DIVIDE},
	{0},
};

/* What a header or the linker puts into the program on the library's behalf. */
static bool is_glue(const struct report_site *site)
{
	static const char *const headers[] = {"/usr/include/stdlib.h", "/usr/include/stdio.h", "/usr/include/ctype.h",
					      NULL};
	static const char *const linked[] = {"_gfortran", "__llvm_retpoline", NULL};

	if (!site->function)
		return false;
	if (!site->inlined)
		return strstr(site->function, "@plt") || strstr(site->function, "_indirect_thunk") ||
		       strcmp(site->function, "_start") == 0 || known_prefix(linked, site->function);
	return site->file && !strstr(site->function, "::") && strstr(site->file, "/include/") &&
	       (strstr(site->file, "/bits/") || strstr(site->file, "intrin.h") || known_prefix(headers, site->file));
}

static unsigned role_of(void *self, const struct report_site *site)
{
	unsigned roles = known_function_roles(helpers, site->function);
	unsigned system = known_system_module(modules, site);

	(void)self;
	if (system)
		return system | (roles ?: glibc_roles_by_name(site->function));
	return roles | (is_glue(site) || known_system_module(support_modules, site) ? ROLE_SUPPORT : 0);
}

static bool is_outermost(void *self, const char *name, uint64_t address, bool interrupted)
{
	const struct module *module = module_at(self, address);

	/* A program may use any name that is not reserved. */
	return (*name == '_' || (module && known_prefix(modules, module->name))) &&
	       glibc_is_entry_name(name, interrupted);
}

static void *attach(const struct runtime_host *host)
{
	return host->process;
}

const struct runtime runtime_glibc = {
	.name = "glibc",
	.everywhere = true,
	.attach = attach,
	.is_outermost = is_outermost,
	.role_of = role_of,
	.explain = glibc_explain,
};
