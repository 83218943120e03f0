#include "value/dwarf/qualified.h"

#include "base/limits.h"
#include "base/text.h"
#include "value/dwarf/dw.h"

enum {
	MAX_DEPTH = 64
};

static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die declaration;

	die = dw_origin(die);
	return dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &attribute), &declaration) ? declaration : die;
}

/* The child of `scope` that is the entry or holds it. */
static bool step_towards(Dwarf_Die *scope, const Dwarf_Die *die)
{
	Dwarf_Die next;

	if (dwarf_child(scope, scope) != 0)
		return false;
	while (scope->addr < die->addr && dwarf_siblingof(scope, &next) == 0 && next.addr <= die->addr)
		*scope = next;
	return scope->addr <= die->addr;
}

static const char *name_within(struct arena *arena, Dwarf_Die die, unsigned *budget)
{
	const char *name = dwarf_diename(&die), *prefix = NULL;
	Dwarf_Die scope;

	die = declaration_of(die);
	if (!name || !dwarf_diecu(&die, &scope, NULL, NULL))
		return name;
	while (*budget && step_towards(&scope, &die) && scope.addr != die.addr) {
		const char *part = dwarf_diename(&scope);
		--*budget;
		if (!part || (dwarf_tag(&scope) == DW_TAG_namespace &&
			      (dw_flag(&scope, DW_AT_export_symbols) || strcmp(part, "__cxx11") == 0)))
			continue;
		if (declaration_of(scope).addr != scope.addr)
			prefix = name_within(arena, scope, budget);
		else
			prefix = prefix ? arena_printf(arena, "%.*s::%s", LIMIT_NAME_LENGTH, prefix, part) : part;
	}
	return prefix ? arena_printf(arena, "%.*s::%s", LIMIT_NAME_LENGTH, prefix, name) : name;
}

const char *qualified_name(struct arena *arena, Dwarf_Die *die)
{
	unsigned budget = MAX_DEPTH;

	return name_within(arena, *die, &budget);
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
