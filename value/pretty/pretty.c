#include "value/pretty/pretty.h"

#include "base/text.h"
#include "value/dwarf/die_type.h"
#include "value/dwarf/qualified.h"
#include "value/dynamic.h"
#include "value/pretty/number.h"
#include "value/printers/printers.h"

#include <inttypes.h>

enum {
	MAX_VISIT_STEPS = 1 << 20,
	MAX_NESTING = 64, /* of wrappers and bases too, which do not count as depth */
	MAX_DERIVED = 16,
};

static const struct sheet_limits at_length = {.text = 12000, .depth = 12, .elements = 200, .characters = 4096};
static const struct sheet_limits briefly = {.text = 800, .depth = 4, .elements = 16, .characters = 200};

/* How far into the value the text is. */
struct level_of_text {
	unsigned depth, nesting;
};

static void write_value(struct sheet *sheet, struct value value, struct level_of_text level);

static struct level_of_text deeper(struct level_of_text level)
{
	return (struct level_of_text){level.depth + 1, level.nesting + 1};
}

/* The members of one object, among which those of its bases stand. */
struct members {
	bool has_names, has_begun, is_cut;
	uint64_t virtual_bases[MAX_DERIVED];
	size_t virtual_count;
};

static bool is_new_base(struct members *members, const struct type_member *member, const struct value *base)
{
	for (size_t i = 0; i < members->virtual_count && member->place.size; i++)
		if (members->virtual_bases[i] == base->address)
			return false;
	if (member->place.size && members->virtual_count < MAX_DERIVED)
		members->virtual_bases[members->virtual_count++] = base->address;
	return true;
}

static void write_members(struct sheet *sheet, struct value whole, struct members *members, struct level_of_text level)
{
	vec_each (member, &type_complete(whole.type)->members) {
		struct value part = value_part(whole, member);
		if (members->is_cut || text_begins_with(member->name ?: "", "_vptr") ||
		    !is_new_base(members, member, &part))
			continue;
		if (member->is_base && !part.failure && level.nesting < MAX_NESTING && !printers_view(part).kind &&
		    part.type->flavor != FLAVOR_DECLARED && sheet_has_room(sheet)) {
			write_members(sheet, part, members, (struct level_of_text){level.depth, level.nesting + 1});
			continue;
		}
		sheet_add(sheet, "%s", members->has_begun ? ", " : "");
		members->has_begun = true;
		members->is_cut = !sheet_has_room(sheet) || level.depth >= sheet->limits.depth;
		if (members->is_cut) {
			sheet_add(sheet, "...");
			return;
		}
		if (member->is_base)
			sheet_add(sheet,
				  "<%s> = ", printers_short_name(sheet->process->arena, member->type->name) ?: "");
		else if (member->name && members->has_names)
			sheet_add(sheet, "%s = ", member->name);
		write_value(sheet, part, deeper(level));
	}
}

static void write_structure(struct sheet *sheet, struct value value, bool has_names, struct level_of_text level)
{
	struct members members = {.has_names = has_names};

	sheet_add(sheet, has_names ? "{" : "(");
	if (value.type->flavor == FLAVOR_DECLARED) {
		sheet->failure = sheet->failure ?: "its type is only declared";
		sheet_add(sheet, "...");
	} else {
		write_members(sheet, value, &members, level);
		sheet->has_known |= !members.has_begun;
	}
	sheet_add(sheet, has_names ? "}" : ")");
}

struct children {
	struct visit visit;
	struct sheet *sheet;
	struct level_of_text level;
	bool has_keys;
};

static bool write_child(struct visit *visit, struct value key, struct value value)
{
	struct children *children = (struct children *)visit;
	struct sheet *sheet = children->sheet;

	if (visit->count >= sheet->limits.elements || !sheet_has_room(sheet) ||
	    children->level.depth > sheet->limits.depth)
		return false;
	sheet_add(sheet, "%s", visit->count ? ", " : "");
	if (children->has_keys) {
		sheet_add(sheet, "[");
		write_value(sheet, key, children->level);
		sheet_add(sheet, "] = ");
	}
	write_value(sheet, value, children->level);
	return true;
}

static void write_children(struct sheet *sheet, const struct view *view, struct level_of_text level)
{
	struct children children = {
		{.take = write_child, .arena = sheet->process->arena}, sheet, deeper(level), view->kind == VIEW_MAP};

	sheet_add(sheet, "{");
	size_t start = sheet->length;
	view_visit(view, &children.visit, MAX_VISIT_STEPS);
	const char *separator = sheet->length > start ? ", " : "";
	sheet->has_known |= !view->length || children.visit.damage;
	if (children.visit.damage)
		sheet_add(sheet, "%s<damaged: %s>, ...", separator, children.visit.damage);
	else if (children.visit.has_stopped)
		sheet_add(sheet, "%s...", separator);
	sheet_add(sheet, "}");
}

static struct view view_of_array(struct value array)
{
	return (struct view){VIEW_SEQUENCE, array.type->count, .inner = value_inside(array, 0, array.type->target)};
}

/* Bytes are text if they are printable up to a NUL or their end. */
static bool is_text(const struct view *view)
{
	const struct value *first = &view->inner;
	uint64_t byte, index = 0;

	if (first->failure || first->type->flavor != FLAVOR_BYTE)
		return !first->failure && first->type->flavor == FLAVOR_CHARACTER;
	for (; index < min_u64(view->length, at_length.characters); index++)
		if (value_bits(first, index * 8, 8, &byte) != STORAGE_KNOWN || byte < ' ' || byte >= 0x7f)
			return false;
	return index > 0;
}

static void write_array(struct sheet *sheet, struct value array, struct level_of_text level)
{
	struct view view = view_of_array(array);

	if (view.inner.failure || !view.length) {
		/* A flexible member, or an array that another unit defines. */
		sheet->has_known = true;
		if (value_is_in_memory(&array))
			sheet_add(sheet, "0x%" PRIx64 " ", array.address);
		sheet_add(sheet, "{...}");
	} else if (is_text(&view)) {
		sheet_text(sheet, view.inner, view.length, true);
	} else {
		write_children(sheet, &view, level);
	}
}

static bool write_view(struct sheet *sheet, const struct view *view, struct level_of_text level)
{
	switch (view->kind) {
	case VIEW_NONE:
		return false;
	case VIEW_TEXT:
		sheet_text(sheet, view->inner, view->length, false);
		return true;
	case VIEW_SEQUENCE:
	case VIEW_MAP:
		write_children(sheet, view, level);
		return true;
	case VIEW_WRAPPER:
		write_value(sheet, view->inner, (struct level_of_text){level.depth, level.nesting + 1});
		return true;
	case VIEW_RECORD:
	case VIEW_TUPLE:
		sheet_add(sheet, "%s%s", view->label, view->kind == VIEW_RECORD ? " " : "");
		write_structure(sheet, view->inner, view->kind == VIEW_RECORD, level);
		break;
	default:
		sheet_add(sheet, view->kind == VIEW_WORD ? "%s" : "<damaged: %s>", view->label);
	}
	sheet->has_known = true;
	return true;
}

/* A reference that leads nowhere is worth its address. */
static void write_reference(struct sheet *sheet, struct value reference, struct level_of_text level)
{
	struct value target = dynamic_object(sheet->variables, value_target(reference));

	if (target.failure || !mapping_at(sheet->process, target.address) || target.type->kind == TYPE_OTHER)
		number_write_pointer(sheet, reference);
	else
		write_value(sheet, target, (struct level_of_text){level.depth, level.nesting + 1});
}

static void write_value(struct sheet *sheet, struct value value, struct level_of_text level)
{
	if (value.failure || !value.type) {
		sheet_fail(sheet, value.failure ?: "its type is not known");
		return;
	}
	if (level.nesting >= MAX_NESTING) {
		sheet_add(sheet, "...");
		return;
	}
	struct view view = printers_view(value);
	if (write_view(sheet, &view, level))
		return;
	if (value.type->kind == TYPE_STRUCTURE) {
		write_structure(sheet, value, true, level);
	} else if (value.type->kind == TYPE_ARRAY) {
		write_array(sheet, value, level);
	} else if (value.type->flavor == FLAVOR_REFERENCE) {
		write_reference(sheet, value, level);
	} else if (value.type->kind == TYPE_POINTER) {
		number_write_pointer(sheet, value);
	} else if (value.type->kind != TYPE_OTHER) {
		number_write(sheet, value);
	} else if (value.type->flavor == FLAVOR_FUNCTION && value_is_in_memory(&value)) {
		struct type *pointer = type_pointer(sheet->process->arena, sheet->process->encoding.word, NULL);
		number_write_pointer(sheet, value_computed(sheet->process, pointer, value.address));
	} else {
		sheet->failure = sheet->failure ?: "its type has no values that can be shown";
		sheet_add(sheet, "<unknown format>");
	}
}

static const char *name_of_type(struct process *process, struct type *type, unsigned depth)
{
	struct arena *arena = process->arena;

	if (!type || depth == MAX_DERIVED)
		return type ? "..." : "void";
	if (type->name)
		return type->entry ? qualified_name(process, type->entry) : type->name;
	if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
		return "{...}";
	const char *inner = name_of_type(process, type_complete(type)->target, depth + 1);
	size_t stem = type->target && type->target->kind == TYPE_ARRAY ? strcspn(inner, "[") : strlen(inner);
	const char *blank = stem && strchr("* ", inner[stem - 1]) ? "" : " ";
	if (type->kind == TYPE_ARRAY)
		return arena_printf(arena, "%.*s%s[%" PRIu64 "]%s", (int)stem, inner, blank, type->count, inner + stem);
	return arena_printf(arena, "%.*s%s%s%s", (int)stem, inner, blank, inner[stem] ? "(*)" : "*", inner + stem);
}

const char *pretty_type_name(struct value value)
{
	struct arena *arena = value.process->arena;

	if (!value.type)
		return NULL;
	return printers_short_name(arena, (value.entry ? die_type_full_name_of(value.process, value.entry) : NULL)
						  ?: name_of_type(value.process, value.type, 0));
}

static void start_sheet(struct sheet *sheet, struct variables *variables, const struct sheet_limits *limits)
{
	memset(sheet, 0, offsetof(struct sheet, text) + 1);
	sheet->variables = variables;
	sheet->process = variables->process;
	sheet->limits = *limits;
}

struct pretty pretty_value(struct variables *variables, struct value value)
{
	struct sheet sheet;
	struct value object = value;

	if (!value.failure && value.type->flavor == FLAVOR_REFERENCE && !value_target(value).failure)
		object = value_target(value);
	struct value whole = dynamic_object(variables, object);
	if (whole.type != object.type)
		value = whole;
	struct pretty pretty = {.type = pretty_type_name(value)};
	start_sheet(&sheet, variables, &at_length);
	write_value(&sheet, value, (struct level_of_text){0});
	if (!sheet.has_known && sheet.failure)
		pretty.error = sheet.failure;
	else
		pretty.text = arena_string(sheet.process->arena, sheet.text, sheet.length);
	struct view view = printers_unwrap(&value);
	if (!value.failure && value.type->kind == TYPE_ARRAY && value.type->count)
		view = view_of_array(value);
	pretty.has_length = view.kind == VIEW_TEXT || view.kind == VIEW_SEQUENCE || view.kind == VIEW_MAP;
	pretty.length = view.length;
	return pretty;
}

static void write_target(struct sheet *sheet, struct value pointer)
{
	uint64_t byte;

	if (printers_unwrap(&pointer).kind || pointer.failure || pointer.type->kind != TYPE_POINTER)
		return;
	struct value target = dynamic_object(sheet->variables, value_target(pointer));
	if (target.failure || target.type->kind != TYPE_STRUCTURE || target.type->flavor == FLAVOR_DECLARED ||
	    value_bits(&target, 0, 8, &byte) != STORAGE_KNOWN)
		return;
	sheet_add(sheet, " -> ");
	sheet->limits.text /= 4;
	write_value(sheet, target, (struct level_of_text){.depth = sheet->limits.depth / 2});
}

const char *pretty_variable(struct variables *variables, struct value value, const char *plain, struct sheet *sheet)
{
	start_sheet(sheet, variables, &briefly);
	/* No reason is shown, so none needs to be put into words. */
	sheet->failure = "";
	write_value(sheet, value, (struct level_of_text){0});
	write_target(sheet, value);
	return !sheet->has_known || strcmp(sheet->text, plain) == 0 ? plain : sheet->text;
}
