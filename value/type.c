#include "value/type.h"

#include "base/text.h"

struct type *type_complete(struct type *type)
{
	void (*complete)(struct type *) = type->complete;

	type->complete = NULL;
	if (complete)
		complete(type);
	return type;
}

bool type_is_named(const struct type *type, const char *prefix)
{
	return type->name && text_begins_with(type->name, prefix);
}

static struct type *keep(struct arena *arena, struct type type)
{
	return arena_copy(arena, &type, sizeof type);
}

struct type *type_integer(struct arena *arena, uint64_t size, bool is_signed)
{
	return keep(arena, (struct type){.kind = TYPE_INTEGER, .size = size, .is_signed = is_signed});
}

struct type *type_pointer(struct arena *arena, uint64_t size, struct type *target)
{
	return keep(arena, (struct type){.kind = TYPE_POINTER, .size = size, .target = target});
}

struct type *type_array(struct arena *arena, struct type *element, uint64_t count)
{
	return keep(
		arena,
		(struct type){.kind = TYPE_ARRAY, .size = element->size * count, .target = element, .count = count});
}

struct type *type_structure(struct arena *arena, const char *name, uint64_t size)
{
	return keep(arena, (struct type){.kind = TYPE_STRUCTURE, .name = name, .size = size});
}

void type_add_member(struct arena *arena, struct type *structure, const char *name, uint64_t byte_offset,
		     struct type *type)
{
	vec_push(arena, &structure->members,
		 (struct type_member){.name = name, .type = type, .offset = byte_offset * 8});
}
