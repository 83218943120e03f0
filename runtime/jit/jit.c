#include "runtime/jit/jit.h"

#include "runtime/jit/lists.h"
#include "runtime/jit/perf_map.h"
#include "symbolize/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

/* Modules are searched for lists in this order, and only until an address is described. */
enum circle {
	CIRCLE_LIBUNWIND,
	CIRCLE_LIKELY, /* the program and libgcc */
	CIRCLE_REST,
	CIRCLE_COUNT
};

enum {
	MAX_OVERLAPS = 4 /* the registrations that are asked about one address */
};

/* Every build of V8 exports v8::V8::GetVersion(). */
#define V8_SYMBOL "_ZN2v82V810GetVersionEv"

struct jit {
	struct core *core;
	struct registry registry;
	enum circle next_circle;
	struct map codes;   /* struct jit_code by address */
	struct map modules; /* by the start of their mappings */

	const char *core_path; /* NULL once the perf map has been read */
	struct ranges perf_names;

	bool v8_sought;
	struct module *v8;
};

static bool begins_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void read_perf_map(struct jit *jit, const char *path, int fd)
{
	if (fd >= 0)
		perf_map_read(jit->core->warnings, path, fd, &jit->perf_names);
	else
		warnings_add(jit->core->warnings, "the perf map %s cannot be read: %s", path,
			     errno == EINVAL ? "it is not a regular file" : strerror(errno));
}

struct jit *jit_open(struct core *core, const char *perf_map, const char *core_path)
{
	struct jit *jit = arena_new(core->arena, struct jit);

	jit->core = jit->registry.core = core;
	if (perf_map)
		read_perf_map(jit, perf_map, open(perf_map, O_RDONLY | O_CLOEXEC | O_NOCTTY));
	else if (core_path && strcmp(core_path, "-") != 0 && core->notes.has_process)
		jit->core_path = core_path;
	return jit;
}

static const struct range *perf_range(struct jit *jit, uint64_t address)
{
	struct core *core = jit->core;

	if (jit->core_path) {
		int folder_length = (int)(files_base_name(jit->core_path) - jit->core_path);
		const char *path = arena_printf(core->arena, "%.*sperf-%" PRId32 ".map", folder_length, jit->core_path,
						core->notes.pid);
		int fd = files_open(&core->files, FILES_HOST, path);
		if (fd >= 0 || errno != ENOENT)
			read_perf_map(jit, path, fd);
		jit->core_path = NULL;
	}
	return ranges_find(&jit->perf_names, address, NULL);
}

const char *jit_perf_name(struct jit *jit, uint64_t address)
{
	const struct range *range = perf_range(jit, address);

	return range ? range->data : NULL;
}

bool jit_is_generated(struct core *core, uint64_t address)
{
	struct module *module = module_at(core, address);

	if (!memory_is_code(core, address))
		return false;
	/* Code may be written to a module's data, or to a memfd, which passes for a module without a file. */
	return !module || !module_may_have_code(core, module, address) ||
	       (!module->segments.count && module->path && begins_with(module->path, "/memfd:"));
}

static enum circle circle_of(const struct core *core, const struct module *module)
{
	if (begins_with(module->name, "libunwind.so"))
		return CIRCLE_LIBUNWIND;
	return module == core->executable || begins_with(module->name, "libgcc_s") ? CIRCLE_LIKELY : CIRCLE_REST;
}

static void read_next_circle(struct jit *jit)
{
	enum circle circle = jit->next_circle++;

	vec_each (module, &jit->core->modules)
		if (circle_of(jit->core, *module) == circle)
			lists_read(&jit->registry, *module, circle == CIRCLE_LIKELY);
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
	while (generated && !code.name && !code.object && jit->next_circle < CIRCLE_COUNT) {
		read_next_circle(jit);
		ask_registrations(jit, address, generated, &code);
	}
	const struct range *range = generated ? perf_range(jit, address) : NULL;
	if (range && !code.end) {
		code.start = range->start;
		code.end = range->end;
	}
	return code;
}

const struct jit_code *jit_code_at(struct jit *jit, uint64_t address)
{
	static const struct jit_code nothing;
	struct jit_code *code = map_get(&jit->codes, address);

	if (code)
		return code;
	if (jit->next_circle == CIRCLE_LIBUNWIND)
		read_next_circle(jit);
	bool generated = jit_is_generated(jit->core, address);
	if (!generated && !jit->registry.ranges.all.count)
		return &nothing;
	code = arena_new(jit->core->arena, struct jit_code);
	*code = describe(jit, address, generated);
	map_put(jit->core->arena, &jit->codes, address, code);
	return code;
}

static struct module *find_v8(struct core *core)
{
	vec_each (module, &core->modules)
		if ((*module == core->executable || begins_with((*module)->name, "libnode") ||
		     begins_with((*module)->name, "libv8")) &&
		    symbols_address(core, *module, V8_SYMBOL))
			return *module;
	return NULL;
}

bool jit_is_v8(struct jit *jit, uint64_t address)
{
	struct code_symbol symbol;

	if (!jit->v8_sought)
		jit->v8 = find_v8(jit->core);
	jit->v8_sought = true;
	if (!jit->v8 || module_at(jit->core, address) != jit->v8)
		return jit->v8 && jit_is_generated(jit->core, address);
	/* The built-in functions are hidden, so they have no symbols in a stripped file. */
	symbols_cover(jit->core, jit->v8, &address, 1, &symbol);
	return !symbol.name || begins_with(symbol.name, "Builtins_") || strstr(symbol.name, "embedded_blob_code");
}

struct module *jit_module(struct jit *jit, uint64_t address)
{
	struct core *core = jit->core;
	const struct mapping *mapping = memory_mapping(core, address);
	struct module *module = map_get(&jit->modules, mapping->start);

	if (module)
		return module;
	module = arena_new(core->arena, struct module);
	*module = (struct module){.start = mapping->start,
				  .end = mapping->end,
				  .bias = mapping->start,
				  .bias_known = true,
				  .name = "[jit]",
				  .status = MODULE_MEMORY,
				  .debug_tried = true};
	map_put(core->arena, &jit->modules, mapping->start, module);
	vec_push(core->arena, &core->modules, module);
	for (struct module **slot = vec_last(&core->modules);
	     slot > core->modules.at && slot[-1]->start > module->start; slot--) {
		slot[0] = slot[-1];
		slot[-1] = module;
	}
	return module;
}
