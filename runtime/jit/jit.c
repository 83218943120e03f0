/* Generated code: what its generator registered in the process's memory, and what a perf map calls it.
 * Nothing is looked for until an address needs it. */
#include "base/text.h"
#include "locate/files.h"
#include "runtime/generated.h"
#include "runtime/jit/lists.h"
#include "runtime/jit/perf_map.h"
#include "runtime/runtime.h"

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

struct jit {
	struct process *process;
	struct registry registry;
	enum round next_round;
	struct map codes; /* struct jit_code by address */

	const char *perf_map_folder; /* NULL once the perf map has been read */
	struct ranges perf_names;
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
	bool generated = generated_code_at(jit->process, address);
	if (!generated && !jit->registry.ranges.all.count)
		return &nothing;
	code = arena_new(jit->process->arena, struct jit_code);
	*code = describe(jit, address, generated);
	map_put(jit->process->arena, &jit->codes, address, code);
	return code;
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
	if (generated_code_at(jit->process, place->address) && (code->object || code->end || code->name))
		place->module = generated_module(jit->process, place->address);
}

const struct runtime runtime_jit = {
	.name = "jit",
	.everywhere = true,
	.attach = attach,
	.code_at = code_at,
	.name_place = name_place,
	.amend_place = amend_place,
};
