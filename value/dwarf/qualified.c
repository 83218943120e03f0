#include "value/dwarf/qualified.h"

#include "base/limits.h"
#include "base/text.h"
#include "value/dwarf/dw.h"

enum {
	MAX_DEPTH = 64
};

/* An entry does not say what holds it, and without DW_AT_sibling, which LLVM leaves out, a step to the next child reads
 * all that is within this one. So no step is taken twice. Both maps are by the address of an entry. */
struct qualified_names {
	struct map children, names;
};

struct child {
	uint64_t address;
	Dwarf_Die die;
};

struct children {
	VEC(struct child) read;
	bool has_next;
	Dwarf_Die next;
};

static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die declaration;

	die = dw_origin(die);
	return dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &attribute), &declaration) ? declaration : die;
}

/* Only as far as they have been asked for. */
static struct children *children_up_to(struct process *process, Dwarf_Die *scope, const Dwarf_Die *die)
{
	struct map *scopes = &process->qualified_names->children;
	struct children *children = map_get(scopes, (uintptr_t)scope->addr);

	if (!children) {
		children = arena_new(process->arena, struct children);
		children->has_next = dwarf_child(scope, &children->next) == 0;
		map_put(process->arena, scopes, (uintptr_t)scope->addr, children);
	}
	while (children->has_next && children->next.addr <= die->addr) {
		vec_push(process->arena, &children->read,
			 (struct child){(uintptr_t)children->next.addr, children->next});
		children->has_next = dwarf_siblingof(&children->next, &children->next) == 0;
	}
	return children;
}

/* The child of `scope` that is the entry or holds it. */
static bool step_towards(struct process *process, Dwarf_Die *scope, const Dwarf_Die *die)
{
	const struct children *children = children_up_to(process, scope, die);
	size_t count = vec_count_up_to(&children->read, (uintptr_t)die->addr);

	if (count)
		*scope = children->read.at[count - 1].die;
	return count;
}

static const char *name_within(struct process *process, Dwarf_Die die, unsigned *budget)
{
	const char *name = dwarf_diename(&die), *prefix = NULL;
	struct arena *arena = process->arena;
	Dwarf_Die scope;

	die = declaration_of(die);
	if (!name || !dwarf_diecu(&die, &scope, NULL, NULL))
		return name;
	while (*budget && step_towards(process, &scope, &die) && scope.addr != die.addr) {
		const char *part = dwarf_diename(&scope);
		--*budget;
		if (!part || (dwarf_tag(&scope) == DW_TAG_namespace &&
			      (dw_flag(&scope, DW_AT_export_symbols) || strcmp(part, "__cxx11") == 0)))
			continue;
		if (declaration_of(scope).addr != scope.addr)
			prefix = name_within(process, scope, budget);
		else
			prefix = prefix ? arena_printf(arena, "%.*s::%s", LIMIT_NAME_LENGTH, prefix, part) : part;
	}
	return prefix ? arena_printf(arena, "%.*s::%s", LIMIT_NAME_LENGTH, prefix, name) : name;
}

const char *qualified_name(struct process *process, Dwarf_Die *die)
{
	unsigned budget = MAX_DEPTH;

	if (!process->qualified_names)
		process->qualified_names = arena_new(process->arena, struct qualified_names);
	struct map *names = &process->qualified_names->names;
	const char *name = map_get(names, (uintptr_t)die->addr);
	if (!name && (name = name_within(process, *die, &budget)))
		map_put(process->arena, names, (uintptr_t)die->addr, (void *)name);
	return name;
}

const char *qualified_last_part(const char *name)
{
	const char *last = name;
	int depth = 0;

	for (; *name; name++) {
		depth += (*name == '<' || *name == '(') - (*name == '>' || *name == ')');
		if (!depth && name[0] == ':' && name[1] == ':')
			last = name + 2;
	}
	return last;
}

static const char *skip_unwritten(const char *name)
{
	static const char *const unwritten[] = {" ", "(anonymous namespace)::", "__cxx11::", "__1::", "[abi:cxx11]"};

	for (size_t i = 0; i < COUNT_OF(unwritten); i++) {
		if (text_begins_with(name, unwritten[i])) {
			name += strlen(unwritten[i]);
			i = SIZE_MAX;
		}
	}
	return name;
}

bool qualified_equal(const char *left, const char *right)
{
	for (;; left++, right++) {
		left = skip_unwritten(left);
		right = skip_unwritten(right);
		if (*left != *right || !*left)
			return *left == *right;
	}
}

bool qualified_ends_with(const char *name, const char *ending)
{
	const char *last = qualified_last_part(name);

	while (!qualified_equal(name, ending)) {
		if (name >= last || !(name = strstr(name, "::")))
			return false;
		name += 2;
	}
	return true;
}
