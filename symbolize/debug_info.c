#include "symbolize/debug_info.h"

#include "locate/debug_file.h"
#include "symbolize/dwarf/assembly.h"
#include "symbolize/dwarf/die.h"
#include "symbolize/dwarf/directory.h"
#include "symbolize/dwarf/references.h"
#include "symbolize/dwarf/split.h"

struct module_dwarf {
	struct process *process;
	struct module *module;
	struct debug_file *file;
	struct debug_file *package;
	bool package_tried;
};

static struct debug_file *open_file(struct process *process, const struct image *image, bool split)
{
	return image ? debug_file_open(image, split, process->cache) : NULL;
}

static struct debug_file *find_alternate(struct debug_file *file)
{
	struct module_dwarf *state = file->context;

	return open_file(state->process, debug_file_alternate(state->process, file->image), false);
}

struct wanted_unit {
	struct split_taker taker;
	struct process *process;
	struct unit *skeleton, *unit;
	struct debug_file *offered; /* last */
};

static bool take_unit(struct split_taker *taker, const struct image *image)
{
	struct wanted_unit *wanted = (struct wanted_unit *)taker;

	wanted->offered = open_file(wanted->process, image, true);
	wanted->unit = split_find(wanted->offered, wanted->skeleton);
	return wanted->unit;
}

static struct unit *find_in_package(struct module_dwarf *state, struct unit *skeleton)
{
	struct wanted_unit wanted = {{take_unit}, state->process, .skeleton = skeleton};

	if (state->package_tried)
		return state->package ? split_find(state->package, skeleton) : NULL;
	state->package_tried = true;
	debug_file_package(state->process, state->module, &wanted.taker);
	state->package = wanted.offered; /* one that lacks this unit may have others */
	return wanted.unit;
}

static struct unit *find_split(struct unit *skeleton)
{
	struct module_dwarf *state = skeleton->file->context;
	struct process *process = state->process;
	struct wanted_unit wanted = {{take_unit}, process, .skeleton = skeleton};
	struct unit *unit = find_in_package(state, skeleton);
	struct die root;

	if (unit || !die_root(skeleton, &root))
		return unit;

	const char *name = die_string(&root, skeleton->version >= 5 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
	if (!name)
		return NULL;
	if (!debug_file_split(process, state->module, die_string(&root, DW_AT_comp_dir), name, &wanted.taker))
		warnings_add(process->warnings, "%s, the split DWARF of %s, is %s; inlined frames may be missing", name,
			     state->module->name, wanted.offered ? "of another build" : "not found");
	return wanted.unit;
}

struct debug_file *debug_info_file(struct process *process, struct module *module)
{
	if (module->dwarf)
		return module->dwarf->file;
	struct module_dwarf *state = module->dwarf = arena_new(process->arena, struct module_dwarf);
	const struct image *image = module_image(process, module);

	if (!image || !image_section(image, ".debug_info"))
		image = module_debug_image(process, module);
	if (!image || !image_section(image, ".debug_info"))
		return NULL;
	*state = (struct module_dwarf){process, module, .file = open_file(process, image, false)};
	state->file->find_alternate = find_alternate;
	state->file->find_split = find_split;
	state->file->context = state;
	return state->file;
}

struct unit *debug_info_unit(struct process *process, struct module *module, uint64_t address)
{
	struct debug_file *file = debug_info_file(process, module);

	return file ? directory_unit(file, address) : NULL;
}

void debug_info_expect(struct process *process, uint64_t address, bool with_variables)
{
	struct module *module = module_at(process, address);
	struct debug_file *file = module ? debug_info_file(process, module) : NULL;

	if (file)
		(with_variables ? directory_expect : assembly_expect)(file, address - module->bias);
}

void debug_info_begin_inflating(struct process *process, uint64_t address)
{
	enum {
		FIRST_PART_SIZE = 3 << 19
	};
	struct module *module = module_at(process, address);
	struct debug_file *file = module ? debug_info_file(process, module) : NULL;

	if (file)
		sections_expect(file->sections, FIRST_PART_SIZE);
}

void debug_info_inflate_ahead(struct process *process)
{
	vec_each (module, &process->modules) {
		struct debug_file *file = (*module)->dwarf ? (*module)->dwarf->file : NULL;
		if (file && file->expected && directory_inflate_ahead(file))
			return; /* one thread will do */
	}
}
