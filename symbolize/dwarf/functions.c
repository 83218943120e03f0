#include "symbolize/dwarf/functions.h"

#include "base/limits.h"
#include "symbolize/demangle.h"
#include "symbolize/dwarf/ranges.h"
#include "symbolize/dwarf/references.h"
#include "symbolize/language.h"

enum {
	MAX_ORIGINS = 16
};

struct unit_functions {
	struct function_index index;
	bool thorough;
	struct map names; /* by the offset of the declaration */
};

struct indexer {
	struct die_surveyor surveyor;
	struct range_index *ranges;
};

static void index_function(struct die_surveyor *surveyor, const struct die *function)
{
	ranges_index(((struct indexer *)surveyor)->ranges, function, function->offset);
}

void functions_index(struct unit *unit, bool thorough, struct function_index *index)
{
	struct indexer indexer = {{index_function, &index->landmarks}, &index->ranges};

	die_survey(unit, thorough, &indexer.surveyor);
}

static void index_functions(struct unit *unit, bool thorough)
{
	struct unit_functions *functions = unit->functions;
	struct index_offer *offer = thorough ? NULL : map_get(&unit->file->offers, unit->offset);

	functions->index = (struct function_index){0};
	functions->thorough = thorough;
	if (offer)
		offer->too_late = true;
	if (offer && offer->ready)
		functions->index = offer->functions;
	else
		functions_index(unit, thorough, &functions->index);
}

static struct unit_functions *functions_of(struct unit *unit)
{
	if (!unit->functions)
		unit->functions = arena_new(unit->file->arena, struct unit_functions);
	return unit->functions;
}

bool functions_find(struct unit *unit, uint64_t address, struct die *function)
{
	unit = unit_content(unit);
	struct unit_functions *functions = functions_of(unit);

	if (!functions->index.ranges.count && !functions->thorough)
		index_functions(unit, false);
	const struct indexed_range *range = range_index_find(unit->file->arena, &functions->index.ranges, address);
	if (!range && !functions->thorough) {
		index_functions(unit, true);
		range = range_index_find(unit->file->arena, &functions->index.ranges, address);
	}
	return range && die_at(unit, range->offset, function);
}

static bool is_block(unsigned tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* Blocks are entered whatever their own ranges say, since a compiler may leave those out. */
static bool find_inlined_call(struct die *die, uint64_t address)
{
	unsigned depth = 0;

	for (bool enter = true; die_walk(die, enter, &depth); enter = is_block(die_tag(die)))
		if (die_tag(die) == DW_TAG_inlined_subroutine && ranges_cover(die, address))
			return true;
	return false;
}

size_t functions_chain(struct unit *unit, uint64_t address, struct die chain[DIE_MAX_DEPTH])
{
	size_t count = 1;

	if (!functions_find(unit, address, chain))
		return 0;
	for (struct die inner = chain[0]; count < DIE_MAX_DEPTH && find_inlined_call(&inner, address);)
		chain[count++] = inner;
	return count;
}

/* The name behind the namespaces and classes around the entry. */
static const char *qualify(const struct die *die, const char *name)
{
	struct arena *arena = die->unit->file->arena;
	const char *qualifiers = "";
	const struct die_landmarks *landmarks = &functions_of(die->unit)->index.landmarks;
	size_t passed = vec_count_up_to(landmarks, die->offset);
	struct die scope, next;

	die_root(die->unit, &scope);
	for (unsigned depth = 0; depth < DIE_MAX_DEPTH && die_child(&scope, &scope); depth++) {
		if (!depth && passed)
			die_at(die->unit, landmarks->at[passed - 1], &scope);
		while (scope.offset < die->offset && die_sibling(&scope, &next) && next.offset <= die->offset)
			scope = next;
		if (scope.offset >= die->offset)
			break;
		const char *part = die_string(&scope, DW_AT_name);
		if (!part && die_tag(&scope) == DW_TAG_namespace)
			part = "(anonymous namespace)";
		if (part && strlen(qualifiers) < LIMIT_NAME_LENGTH)
			qualifiers = arena_printf(arena, "%s%.*s::", qualifiers, LIMIT_NAME_LENGTH, part);
	}
	return *qualifiers ? arena_printf(arena, "%s%s", qualifiers, name) : name;
}

static const char *qualified_name(const struct die *function, const char *name)
{
	struct die declaration = *function, origin;

	for (unsigned i = 0; i < MAX_ORIGINS && die_origin(&declaration, &origin); i++)
		declaration = origin;
	struct map *names = &functions_of(declaration.unit)->names;
	const char *qualified = map_get(names, declaration.offset);
	if (!qualified) {
		qualified = qualify(&declaration, name);
		map_put(declaration.unit->file->arena, names, declaration.offset, (void *)qualified);
	}
	return qualified;
}

const char *functions_linkage_name(const struct die *function)
{
	const char *name = die_string(function, DW_AT_linkage_name);

	return name ? name : die_string(function, DW_AT_MIPS_linkage_name);
}

const char *functions_name(const struct die *function, const char *symbol)
{
	struct arena *arena = function->unit->file->arena;
	const char *linkage = functions_linkage_name(function);
	const char *name = die_string(function, DW_AT_name);
	const char *mangled = linkage && demangle_is_mangled(linkage) ? linkage : symbol;

	if (mangled && (!name || demangle_is_mangled(mangled))) {
		/* The demangler fails on much of C++20. */
		const char *demangled = demangle_function(arena, mangled);
		if (!name || !demangle_is_mangled(demangled))
			return demangled;
	}
	if (name && language_is_ada(function->unit->language))
		return demangle_ada(arena, linkage ?: name);
	return name && language_has_scoped_names(function->unit->language) ? qualified_name(function, name) : name;
}
