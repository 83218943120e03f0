#include "symbolize/call_sites.h"

#include "symbolize/debug_info.h"
#include "symbolize/dwarf/functions.h"
#include "symbolize/dwarf/ranges.h"
#include "symbolize/dwarf/references.h"

static bool read_address(const struct die *die, unsigned name, uint64_t *address)
{
	struct attribute attribute;

	return die_attribute(die, name, &attribute) && attribute_address(&attribute, address);
}

static bool read_return_address(const struct die *call, uint64_t *address)
{
	return read_address(call, DW_AT_call_return_pc, address) || read_address(call, DW_AT_low_pc, address);
}

static bool is_call(const struct die *die)
{
	return die_tag(die) == DW_TAG_call_site || die_tag(die) == DW_TAG_GNU_call_site;
}

static bool is_tail_call(const struct die *die)
{
	return is_call(die) && (die_number(die, DW_AT_call_tail_call) || die_number(die, DW_AT_GNU_tail_call));
}

static bool promises_all(const struct die *function)
{
	return die_number(function, DW_AT_call_all_calls) || die_number(function, DW_AT_call_all_tail_calls) ||
	       die_number(function, DW_AT_GNU_all_call_sites) || die_number(function, DW_AT_GNU_all_tail_call_sites);
}

static bool is_from_gcc(struct unit *unit)
{
	struct die root;
	const char *producer = die_root(unit, &root) ? die_string(&root, DW_AT_producer) : NULL;

	return producer && strncmp(producer, "GNU ", 4) == 0;
}

static void add_tail_call(struct arena *arena, const struct die *die, uint64_t bias, struct function_calls *calls)
{
	uint64_t pc;
	bool is_behind = read_return_address(die, &pc);

	if (is_behind || read_address(die, DW_AT_call_pc, &pc))
		vec_push(arena, &calls->tail_calls, (struct tail_site){bias + pc, !is_behind});
	else
		calls->promises_all = false;
}

/* Returns the function's module, or NULL if DWARF does not describe it. */
static struct module *find_function(struct process *process, uint64_t address, struct die *function)
{
	struct module *module = module_at(process, address);
	struct unit *unit = module && module_image(process, module)
				    ? debug_info_unit(process, module, address - module->bias)
				    : NULL;

	return unit && functions_find(unit, address - module->bias, function) ? module : NULL;
}

bool call_sites_target(struct process *process, uint64_t return_address, struct call_target *target)
{
	struct die die, origin;
	const struct module *module = find_function(process, return_address - 1, &die);
	struct attribute attribute;
	uint64_t pc;

	for (unsigned depth = 0; module && die_walk(&die, true, &depth);) {
		if (!is_call(&die) || !read_return_address(&die, &pc) || module->bias + pc != return_address)
			continue;
		if (!(die_attribute(&die, DW_AT_call_origin, &attribute) ||
		      die_attribute(&die, DW_AT_abstract_origin, &attribute)) ||
		    !attribute_reference(&attribute, &origin))
			return false;
		*target = (struct call_target){functions_name(&origin, NULL),
					       functions_linkage_name(&origin) ?: die_string(&origin, DW_AT_name)};
		return target->function && target->symbol;
	}
	return false;
}

bool call_sites_read(struct process *process, uint64_t address, struct function_calls *calls)
{
	struct die die;
	const struct module *module = find_function(process, address, &die);

	if (!module)
		return false;
	*calls = (struct function_calls){.promises_all = promises_all(&die), .is_reliable = is_from_gcc(die.unit)};
	for (struct die_ranges each = ranges_of(&die); ranges_next(&each);)
		vec_push(process->arena, &calls->ranges,
			 (struct function_range){module->bias + each.start, module->bias + each.end});
	/* A nested function's calls are its own. */
	for (unsigned depth = 0; die_walk(&die, !depth || die_tag(&die) != DW_TAG_subprogram, &depth);)
		if (is_tail_call(&die))
			add_tail_call(process->arena, &die, module->bias, calls);
	return calls->ranges.count > 0;
}
