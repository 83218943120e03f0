/* A C library that is linked into the program, where no module tells its code from the program's.
 *
 * A linker lays code out in the order of its command line: the start file, the program, its libraries, and last the C
 * library, from which __libc_start_main is among the first to be taken. Only cold code and main() lie apart. */
#include "elf/image.h"
#include "runtime/glibc/names.h"
#include "runtime/runtime.h"
#include "symbolize/symbols.h"

struct layout {
	struct process *process;
	bool tried, is_static;
	uint64_t program, library; /* where the code of each begins; 0 if the order is not the usual one */
};

static void find_layout(struct layout *layout)
{
	struct process *process = layout->process;
	struct module *module = process->executable;
	const struct image *image = module_image(process, module);

	layout->tried = true;
	layout->is_static = image && !image_dynamic(image, DT_NEEDED);
	uint64_t library = layout->is_static ? symbols_address(process, module, "__libc_start_main") : 0;
	if (!library)
		return;
	uint64_t start = symbols_address(process, module, "_start"), main = symbols_address(process, module, "main");
	if (start && main && start < library && main < library) {
		layout->program = start;
		layout->library =
			min_u64(library, symbols_address(process, module, "__libc_start_call_main") ?: library);
	}
}

/* For an address in the program's module. */
static bool may_be_library(struct layout *layout, uint64_t address)
{
	if (!layout->tried)
		find_layout(layout);
	return layout->is_static && !(address > layout->program && address < layout->library);
}

static bool is_outermost(void *self, const char *symbol, uint64_t address, bool interrupted)
{
	struct layout *layout = self;

	return glibc_is_entry_name(symbol, interrupted) &&
	       module_at(layout->process, address) == layout->process->executable && may_be_library(layout, address);
}

static unsigned role_of(void *self, const struct report_site *site)
{
	struct layout *layout = self;
	const struct module *program = layout->process->executable;

	if (!program || !site->module || site->module->start != program->start || !may_be_library(layout, site->pc))
		return 0;
	unsigned roles = glibc_roles_by_name(site->function);
	/* Should a library of the program's follow all the same, it is the one that has debug information. */
	return roles | (layout->library && site->pc >= layout->library && !site->file ? ROLE_SUPPORT : 0);
}

static void *attach(const struct runtime_host *host)
{
	struct layout layout = {.process = host->process};

	return arena_copy(host->process->arena, &layout, sizeof layout);
}

const struct runtime runtime_static_libc = {
	.name = "static libc",
	.everywhere = true,
	.attach = attach,
	.is_outermost = is_outermost,
	.role_of = role_of,
};
