#include "value/expression/type_names.h"

#include "value/expression/names.h"
#include "value/expression/tokens.h"

#include <dwarf.h>

enum {
	MAX_DIMENSIONS = 8
};

static void skip_qualifiers(struct evaluation *evaluation)
{
	while (tokens_take(evaluation, "const") || tokens_take(evaluation, "volatile"))
		;
}

static bool read_keywords(struct evaluation *evaluation, struct type **type)
{
	enum {
		SIGNED,
		UNSIGNED,
		CHAR,
		SHORT,
		INT,
		LONG,
		FLOAT,
		DOUBLE,
		BOOL,
		VOID,
		KEYWORDS
	};
	static const char *const words[KEYWORDS] = {"signed", "unsigned", "char",   "short", "int",
						    "long",   "float",    "double", "bool",  "void"};
	unsigned counts[KEYWORDS] = {0}, total = 0;

	for (size_t i = 0; i < KEYWORDS; i++) {
		skip_qualifiers(evaluation);
		if (tokens_take(evaluation, words[i])) {
			counts[i]++;
			total++;
			i = SIZE_MAX;
		}
	}
	uint64_t size = counts[CHAR] ? 1 : counts[SHORT] ? 2 : counts[LONG] > 1 ? 8 : counts[LONG] ? 0 : 4;
	if (counts[DOUBLE] && counts[LONG])
		*type = names_type(evaluation, "long double", DW_TAG_base_type, true);
	else if (counts[FLOAT] || counts[DOUBLE])
		*type = evaluation_real(evaluation, counts[FLOAT] ? sizeof(float) : sizeof(double));
	else if (counts[BOOL] || counts[VOID])
		*type = counts[BOOL] ? evaluation_boolean(evaluation) : NULL;
	else if (counts[CHAR] && total == 1)
		*type = names_type(evaluation, "char", DW_TAG_base_type, false) ?: evaluation_character(evaluation);
	else
		*type = evaluation_integer(evaluation, size, !counts[UNSIGNED]);
	return total;
}

/* These work without DWARF. */
static struct type *standard_type(struct evaluation *evaluation, const char *name)
{
	static const struct {
		const char *name;
		uint8_t size;
		bool is_signed;
	} types[] = {
		{"int8_t", 1, true},   {"uint8_t", 1, false},   {"int16_t", 2, true}, {"uint16_t", 2, false},
		{"int32_t", 4, true},  {"uint32_t", 4, false},  {"int64_t", 8, true}, {"uint64_t", 8, false},
		{"intptr_t", 0, true}, {"uintptr_t", 0, false}, {"ssize_t", 0, true}, {"size_t", 0, false},
	};

	for (size_t i = 0; i < COUNT_OF(types); i++) {
		if (strcmp(name, types[i].name) != 0)
			continue;
		struct type *type = evaluation_integer(evaluation, types[i].size, types[i].is_signed);
		type->name = types[i].name;
		return type;
	}
	return NULL;
}

static int read_tag(struct evaluation *evaluation)
{
	if (tokens_take(evaluation, "struct") || tokens_take(evaluation, "class"))
		return DW_TAG_structure_type;
	return tokens_take(evaluation, "union")  ? DW_TAG_union_type
	       : tokens_take(evaluation, "enum") ? DW_TAG_enumeration_type
						 : 0;
}

static bool read_named(struct evaluation *evaluation, struct type **type)
{
	int tag = read_tag(evaluation);
	const char *at = tokens_here(evaluation), *name = tokens_name(evaluation, true);
	struct value variable;

	skip_qualifiers(evaluation);
	const char *rest = evaluation->next + strspn(evaluation->next, "* ");
	bool is_pointer = rest > evaluation->next && *rest == ')', is_certain = tag || is_pointer;
	if (!name || (!is_certain && (!strchr(")[(", *rest) || names_value(evaluation, name, false, &variable))))
		return false;
	*type = tag ? NULL : standard_type(evaluation, name);
	if (!*type && !tag)
		*type = names_type(evaluation, name, DW_TAG_typedef, false);
	if (!*type)
		*type = names_type(evaluation, name, tag, is_certain);
	if (!*type && is_certain)
		evaluation_fail(evaluation, at, "the debug information has no type %s", name);
	return *type || is_certain;
}

static struct type *read_dimensions(struct evaluation *evaluation, struct type *element, unsigned depth)
{
	struct value count;
	uint64_t size;

	if (depth == MAX_DIMENSIONS || !tokens_take(evaluation, "["))
		return element;
	const char *at = tokens_here(evaluation);
	uint64_t number = tokens_literal(evaluation, &count) ? value_number(&count) : 0;
	tokens_expect(evaluation, "]");
	element = read_dimensions(evaluation, element, depth + 1);
	if (element && number && !__builtin_mul_overflow(number, element->size, &size))
		return type_array(evaluation->arena, element, number);
	evaluation_fail(evaluation, at, "an array needs a length, and elements with a size");
	return NULL;
}

bool type_names_read(struct evaluation *evaluation, struct type **type)
{
	const char *start = evaluation->next;

	if (!read_keywords(evaluation, type) && !read_named(evaluation, type)) {
		evaluation->next = start;
		return false;
	}
	for (; tokens_take(evaluation, "*"); skip_qualifiers(evaluation))
		*type = evaluation_pointer(evaluation, *type);
	bool points_at_array = tokens_take(evaluation, "(");
	if (points_at_array) {
		tokens_expect(evaluation, "*");
		tokens_expect(evaluation, ")");
	}
	*type = read_dimensions(evaluation, *type, 0);
	if (points_at_array)
		*type = evaluation_pointer(evaluation, *type);
	return true;
}
