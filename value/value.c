#include "value/value.h"

/* Base classes and unnamed structures that are searched for one member. Damaged DWARF can make them a cycle. */
enum {
	MAX_SEARCHED_PARTS = 256
};

static struct value failed(struct value value, const char *reason)
{
	value.failure = value.failure ?: reason;
	return value;
}

struct value value_at(struct process *process, struct type *type, uint64_t address)
{
	return (struct value){.process = process,
			      .type = type,
			      .address = address & word_mask(process->encoding),
			      .failure = type ? NULL : "its type is not known"};
}

static struct value part_of(struct value whole, const struct type_member *member)
{
	whole.type = member->type;
	whole.address += member->offset / 8;
	whole.shift = member->offset % 8;
	whole.width = member->width;
	return whole;
}

static bool find_member(struct value whole, const char *name, size_t length, unsigned *searched, struct value *found)
{
	if (whole.type->kind != TYPE_STRUCTURE || ++*searched > MAX_SEARCHED_PARTS)
		return false;
	vec_each (member, &type_complete(whole.type)->members) {
		if (member->name && strncmp(member->name, name, length) == 0 && !member->name[length]) {
			*found = part_of(whole, member);
			return true;
		}
	}
	vec_each (member, &whole.type->members)
		if (!member->name && find_member(part_of(whole, member), name, length, searched, found))
			return true;
	return false;
}

static struct value member_named(struct value whole, const char *name, size_t length)
{
	unsigned searched = 0;
	struct value found;

	if (whole.failure)
		return whole;
	if (find_member(whole, name, length, &searched, &found))
		return found;
	return failed(whole, arena_printf(whole.process->arena, "there is no member named %.*s", (int)length, name));
}

struct value value_member(struct value whole, const char *name)
{
	return member_named(whole, name, strlen(name));
}

struct value value_path(struct value whole, const char *path)
{
	while (*path && !whole.failure) {
		size_t length = strcspn(path, ".");
		whole = member_named(whole.type->kind == TYPE_POINTER ? value_target(whole) : whole, path, length);
		path += length + (path[length] == '.');
	}
	return whole;
}

struct value value_target(struct value pointer)
{
	if (pointer.failure || pointer.type->kind != TYPE_POINTER)
		return failed(pointer, "it is not a pointer");
	uint64_t address = value_number(&pointer);
	if (!address)
		return failed(pointer, "the pointer is null");
	return value_at(pointer.process, type_complete(pointer.type)->target, address);
}

struct value value_element(struct value array, uint64_t index)
{
	if (array.failure)
		return array;
	struct value element = array;
	if (array.type->kind == TYPE_POINTER)
		element = value_target(array);
	else if (array.type->kind != TYPE_ARRAY || !(element.type = type_complete(array.type)->target))
		return failed(array, "it is not an array");
	if (element.failure || !element.type->size)
		return failed(element, "the size of an element is not known");
	element.address += index * element.type->size;
	return element;
}

uint64_t value_number(struct value *value)
{
	struct storage in_memory;
	uint64_t number;

	if (value->failure)
		return 0;
	uint64_t bits = value->width ?: value->type->size * 8;
	if ((value->type->kind != TYPE_INTEGER && value->type->kind != TYPE_POINTER) || !bits || bits > 64) {
		value->failure = "it is not a number";
		return 0;
	}
	if (!value->storage)
		storage_in_memory(&in_memory, value->address);
	if (storage_read(value->process, value->storage ?: &in_memory,
			 (value->storage ? value->address * 8 : 0) + value->shift, (unsigned)bits, false,
			 &number) == STORAGE_KNOWN)
		return value->type->is_signed ? (uint64_t)sign_extend(number, (unsigned)bits) : number;
	value->failure = value->storage ? "it is optimized out or cannot be read"
					: memory_explain(value->process, "the memory", value->address);
	return 0;
}
