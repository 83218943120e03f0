/* Generated code: what its generator registered in the process's memory, and what a perf map calls it.
 * Nothing is looked for until an address needs it. */
#include "base/text.h"
#include "locate/files.h"
#include "runtime/jit/lists.h"
#include "runtime/jit/perf_map.h"
#include "runtime/runtime.h"
#include "symbolize/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

/* Modules are searched for lists in this order, and only until an address is described. */
enum round {
	ROUND_LIBUNWIND,
	ROUND_LIKELY, /* the program and libgcc */
	ROUND_REST,
	ROUND_COUNT
};

enum {
	MAX_OVERLAPS = 4 /* the registrations that are asked about one address */
};

/* Every build of V8 exports v8::V8::GetVersion(). */
#define V8_SYMBOL "_ZN2v82V810GetVersionEv"

struct jit {
	struct process *process;
	struct registry registry;
	enum round next_round;
	struct map codes;   /* struct jit_code by address */
	struct map modules; /* by the start of their mappings */

	const char *perf_map_folder; /* NULL once the perf map has been read */
	struct ranges perf_names;

	bool v8_sought;
	struct module *v8;
};

static void read_perf_map(struct jit *jit, const char *path, int fd)
{
	if (fd >= 0)
		perf_map_read(jit->process->warnings, path, fd, &jit->perf_names);
	else
		warnings_add(jit->process->warnings, "the perf map %s cannot be read: %s", path,
			     errno == EINVAL ? "it is not a regular file" : strerror(errno));
}

static const struct range *perf_range(struct jit *jit, uint64_t address)
{
	struct process *process = jit->process;

	if (jit->perf_map_folder) {

		const char *path =
			arena_printf(process->arena, "%sperf-%" PRId32 ".map", jit->perf_map_folder, process->pid);
		int fd = files_open(files_of(process), FILES_HOST, path);
		if (fd >= 0 || errno != ENOENT)
			read_perf_map(jit, path, fd);
		jit->perf_map_folder = NULL;
	}
	return ranges_find(&jit->perf_names, address, NULL);
}

/* Whether the address is in code that no file of a module holds. */
static bool is_generated(struct process *process, uint64_t address)
{
	struct module *module = module_at(process, address);

	if (!memory_is_code(process, address))
		return false;
	/* Code may be written to a module's data, or to a memfd, which passes for a module without a file. */
	return !module || !module_may_have_code(process, module, address) ||
	       (!module->segments.count && module->path && text_begins_with(module->path, "/memfd:"));
}

static enum round round_of(const struct process *process, const struct module *module)
{
	if (text_begins_with(module->name, "libunwind.so"))
		return ROUND_LIBUNWIND;
	return module == process->executable || text_begins_with(module->name, "libgcc_s") ? ROUND_LIKELY : ROUND_REST;
}

static void read_next_round(struct jit *jit)
{
	enum round round = jit->next_round++;

	vec_each (module, &jit->process->modules)
		if (round_of(jit->process, *module) == round)
			lists_read(&jit->registry, *module, round == ROUND_LIKELY);
}

/* One generator may give its tables to one interface and its names to another. */
static void ask_registrations(struct jit *jit, uint64_t address, bool generated, struct jit_code *code)
{
	const struct range *range = NULL;

	for (unsigned i = 0; i < MAX_OVERLAPS && (range = ranges_find(&jit->registry.ranges, address, range)); i++) {
		const struct jit_interface *interface = ((const struct registration *)range->data)->interface;
		struct jit_code more = {0};
		if (generated || interface->overrides_modules)
			interface->describe(&jit->registry, range, address, &more);
		code->row = code->row ?: more.row;
		code->name = code->name ?: more.name;
		code->object = code->object ?: more.object;
		if (!code->end) {
			code->start = more.start;
			code->end = more.end;
		}
	}
}

static struct jit_code describe(struct jit *jit, uint64_t address, bool generated)
{
	struct jit_code code = {0};

	ask_registrations(jit, address, generated, &code);
	/* Tables without a name are not enough to stop at: LLVM gives those to libgcc, and the rest to its own list. */
	while (generated && !code.name && !code.object && jit->next_round < ROUND_COUNT) {
		read_next_round(jit);
		ask_registrations(jit, address, generated, &code);
	}
	const struct range *range = generated ? perf_range(jit, address) : NULL;
	if (range && !code.end) {
		code.start = range->start;
		code.end = range->end;
	}
	return code;
}

/* For a module's own code, there is only what a shared libunwind has registered, which overrides its tables. */
static const struct jit_code *code_of(struct jit *jit, uint64_t address)
{
	static const struct jit_code nothing;
	struct jit_code *code = map_get(&jit->codes, address);

	if (code)
		return code;
	if (jit->next_round == ROUND_LIBUNWIND)
		read_next_round(jit);
	bool generated = is_generated(jit->process, address);
	if (!generated && !jit->registry.ranges.all.count)
		return &nothing;
	code = arena_new(jit->process->arena, struct jit_code);
	*code = describe(jit, address, generated);
	map_put(jit->process->arena, &jit->codes, address, code);
	return code;
}

static struct module *find_v8(struct process *process)
{
	vec_each (module, &process->modules)
		if ((*module == process->executable || text_begins_with((*module)->name, "libnode") ||
		     text_begins_with((*module)->name, "libv8")) &&
		    symbols_address(process, *module, V8_SYMBOL))
			return *module;
	return NULL;
}

/* Whether the address is in code that V8 made, at run time or when it was built. */
static bool is_v8(void *self, uint64_t address)
{
	struct jit *jit = self;
	struct code_symbol symbol;

	if (!jit->v8_sought)
		jit->v8 = find_v8(jit->process);
	jit->v8_sought = true;
	if (!jit->v8 || module_at(jit->process, address) != jit->v8)
		return jit->v8 && is_generated(jit->process, address);
	/* The built-in functions are hidden, so they have no symbols in a stripped file. */
	symbols_cover(jit->process, jit->v8, &address, 1, &symbol);
	return !symbol.name || text_begins_with(symbol.name, "Builtins_") || strstr(symbol.name, "embedded_blob_code");
}

/* The module "[jit]" of the mapping that holds the address. The first call adds it to the process's modules. */
static struct module *module_of(struct jit *jit, uint64_t address)
{
	struct process *process = jit->process;
	const struct mapping *mapping = mapping_at(process, address);
	struct module *module = map_get(&jit->modules, mapping->start);

	if (module)
		return module;
	module = arena_new(process->arena, struct module);
	*module = (struct module){.start = mapping->start,
				  .end = mapping->end,
				  .bias = mapping->start,
				  .bias_known = true,
				  .name = "[jit]",
				  .status = MODULE_MEMORY,
				  .debug_tried = true};
	map_put(process->arena, &jit->modules, mapping->start, module);
	vec_push(process->arena, &process->modules, module);
	for (struct module **slot = vec_last(&process->modules);
	     slot > process->modules.at && slot[-1]->start > module->start; slot--) {
		slot[0] = slot[-1];
		slot[-1] = module;
	}
	return module;
}

static void *attach(const struct runtime_host *host)
{
	struct jit *jit = arena_new(host->process->arena, struct jit);
	const char *perf_map = host->options->perf_map;

	jit->process = jit->registry.process = host->process;
	/* The user's file may be a pipe. */
	if (perf_map)
		read_perf_map(jit, perf_map, open(perf_map, O_RDONLY | O_CLOEXEC | O_NOCTTY));
	else if (host->process->has_ids)
		jit->perf_map_folder = host->options->perf_map_folder;
	return jit;
}

static void code_at(void *self, uint64_t address, bool interrupted, unsigned methods, struct runtime_code *code)
{
	const struct jit_code *registered = code_of(self, address);

	(void)interrupted;
	code->start = registered->start;
	code->end = registered->end;
	code->object = registered->object;
	if (registered->row && methods_have(methods, METHOD_REGISTERED)) {
		code->has_tables = true;
		code->method = METHOD_REGISTERED;
		code->row = registered->row;
	}
}

static bool name_place(void *self, bool names_only, struct place *place)
{
	(void)names_only;
	place->module = code_of(self, place->address)->object;
	return false;
}

static void amend_place(void *self, struct place *place)
{
	struct jit *jit = self;
	const struct jit_code *code = code_of(jit, place->address);
	struct location *location = &place->locations[place->count - 1];

	if (!location->function && memory_is_code(jit->process, place->address)) {
		const struct range *range = code->name ? NULL : perf_range(jit, place->address);
		location->function = range ? range->data : code->name;
	}
	if (is_generated(jit->process, place->address) &&
	    (code->object || code->end || code->name || is_v8(jit, place->address)))
		place->module = module_of(jit, place->address);
}

const struct runtime runtime_jit = {
	.name = "jit",
	.everywhere = true,
	.attach = attach,
	.code_at = code_at,
	.keeps_frame_pointer = is_v8,
	.name_place = name_place,
	.amend_place = amend_place,
};
