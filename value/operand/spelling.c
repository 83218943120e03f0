#include "value/operand/spelling.h"

#include "base/text.h"

#include <inttypes.h>

enum {
	MAX_DEPTH = 32
};

static bool holds(const struct type_member *member, uint64_t offset)
{
	struct type *type = member->type;
	uint64_t start = member->offset / 8,
		 end = member->width ? (member->offset + member->width + 7) / 8 : start + type->size;

	if (member->place.size || (type->kind == TYPE_STRUCTURE && !type_complete(type)->members.count))
		return false;
	return offset >= start && (offset < end || (type->kind == TYPE_ARRAY && !type->size));
}

/* NULL if there are several, as in a union. A base's padding may hold a member of the derived class. */
static const struct type_member *member_at(struct type *type, uint64_t offset)
{
	const struct type_member *found = NULL;

	vec_each (member, &type_complete(type)->members) {
		if (!holds(member, offset))
			continue;
		if (found && !found->is_base)
			return NULL;
		found = member;
	}
	return found && !found->width ? found : NULL;
}

static bool step_to_element(struct spelled *object, struct type *element, struct reach *reach)
{
	struct arena *arena = object->value.process->arena;

	if (!element || !element->size || element->size > INT32_MAX)
		return false;
	int64_t size = (int64_t)element->size, position = reach->offset / size - (reach->offset % size < 0);
	reach->offset -= position * size;
	object->value = value_inside(object->value, (uint64_t)(position * size), element);
	if (reach->scale != element->size) {
		object->text = arena_printf(arena, "%s[%" PRId64 "]", object->text, position);
		return true;
	}
	reach->scale = 0;
	object->value = value_failed(object->value, "its index is not known");
	object->text = arena_printf(arena, "%s[%s]", object->text, reach->index ?: "");
	return reach->index && !position;
}

static bool descend(struct spelled object, const char *joint, struct reach reach, struct spelled *part)
{
	struct arena *arena = object.value.process->arena;

	for (unsigned depth = 0; depth < MAX_DEPTH && object.value.type && reach.offset >= 0; depth++) {
		struct type *type = object.value.type;
		if (type->kind == TYPE_ARRAY && *joint == '.') {
			if (!step_to_element(&object, type->target, &reach))
				return false;
			continue;
		}
		if (type->kind != TYPE_STRUCTURE) {
			*part = object;
			return !reach.offset && !reach.scale && type->size == reach.size;
		}
		const struct type_member *member = member_at(type, (uint64_t)reach.offset);
		if (!member || text_begins_with(member->name ?: "", "_vptr"))
			return false;
		reach.offset -= (int64_t)(member->offset / 8);
		object.value = value_part(object.value, member);
		if (member->name) {
			object.text = arena_printf(arena, "%s%s%s", object.text, joint, member->name);
			joint = ".";
		}
	}
	return false;
}

bool spelling_within(struct spelled whole, struct reach reach, struct spelled *part)
{
	return descend(whole, ".", reach, part);
}

bool spelling_behind(struct spelled pointer, struct reach reach, struct spelled *part)
{
	struct process *process = pointer.value.process;
	struct type *target = type_complete(pointer.value.type)->target;
	uint64_t address = value_number(&pointer.value);
	struct spelled object = {pointer.text, value_at(process, target, address)};
	bool is_reference = pointer.value.type->flavor == FLAVOR_REFERENCE || type_is_named(pointer.value.type, "&");
	/* Languages that name their pointer types have no arrow. */
	bool has_arrow = !is_reference && !pointer.value.type->name;

	if (!target || (target->kind == TYPE_ARRAY && !is_reference))
		return false;
	object.value.failure = pointer.value.failure;
	if (*object.text == '*')
		object.text = arena_printf(process->arena, "(%s)", object.text);
	if (reach.scale && reach.scale == target->size && !is_reference)
		return step_to_element(&object, target, &reach) && descend(object, ".", reach, part);
	if (target->kind == TYPE_STRUCTURE || is_reference)
		return descend(object, has_arrow ? "->" : ".", reach, part);
	if (reach.offset)
		return step_to_element(&object, target, &reach) && descend(object, ".", reach, part);
	object.text = arena_printf(process->arena, "*%s", pointer.text);
	return descend(object, ".", reach, part);
}
