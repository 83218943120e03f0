/* musl. What it names as glibc does is in that runtime's lists. */
#include "cfi/module_cfi.h"
#include "runtime/glibc/names.h"
#include "runtime/known_code.h"
#include "runtime/runtime.h"

static unsigned role_of(void *self, const struct report_site *site)
{
	static const char *const modules[] = {"ld-musl", "libc.musl-", NULL};
	static const struct known_function functions[] = {{"_restore_sigs", ROLE_MACHINERY}, {0}};
	unsigned system = known_system_module(modules, site);

	(void)self;
	return known_function_roles(functions, site->function) | system |
	       (system ? glibc_roles_by_name(site->function) : 0);
}

static bool is_outermost(void *self, const char *symbol, uint64_t address, bool interrupted)
{
	struct module *module = module_at(self, address);
	struct fde fde;

	/* Where _start jumps and leaves 0 in the link register, the tables lead no further than the second stage. */
	return strcmp(symbol, "_start_c") == 0 || (!interrupted && strcmp(symbol, "libc_start_main_stage2") == 0 &&
						   module && cfi_module_find(self, module, address, &fde));
}

static void *attach(const struct runtime_host *host)
{
	return host->process;
}

const struct runtime runtime_musl = {
	.name = "musl",
	.everywhere = true,
	.attach = attach,
	.is_outermost = is_outermost,
	.role_of = role_of,
};
