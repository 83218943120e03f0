#include "value/value.h"

#include "cfi/expression.h"

/* Base classes and unnamed structures that are searched for one member. Damaged DWARF can make them a cycle. */
enum {
	MAX_SEARCHED_PARTS = 256
};

struct value value_failed(struct value value, const char *reason)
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

struct value value_computed(struct process *process, struct type *type, uint64_t bits)
{
	return (struct value){.process = process,
			      .type = type,
			      .address = type->size < sizeof bits ? low_bits(bits, (unsigned)type->size * 8) : bits,
			      .is_computed = true};
}

struct value value_inside(struct value whole, uint64_t offset, struct type *type)
{
	if (!type || whole.is_computed)
		return value_failed(whole, "its type is not known");
	return (struct value){.process = whole.process,
			      .type = type,
			      .storage = whole.storage,
			      .address = whole.address + offset,
			      .failure = whole.failure};
}

static struct value virtual_base(struct value whole, const struct type_member *member)
{
	struct expression machine = {.process = whole.process};
	struct value base = value_inside(whole, 0, member->type);

	expression_push(&machine, whole.address);
	expression_run(&machine, member->place);
	base.address = expression_pop(&machine);
	return machine.failure || whole.storage ? value_failed(base, "its virtual base cannot be found") : base;
}

struct value value_part(struct value whole, const struct type_member *member)
{
	if (member->place.size)
		return virtual_base(whole, member);
	struct value part = value_inside(whole, member->offset / 8, member->type);
	part.shift = member->offset % 8;
	part.width = member->width;
	part.entry = member->entry;
	return part;
}

static bool find_member(struct value whole, const char *name, size_t length, unsigned *searched, struct value *found)
{
	if (whole.type->kind != TYPE_STRUCTURE || ++*searched > MAX_SEARCHED_PARTS)
		return false;
	vec_each (member, &type_complete(whole.type)->members) {
		if (member->name && strncmp(member->name, name, length) == 0 && !member->name[length]) {
			*found = value_part(whole, member);
			return true;
		}
	}
	vec_each (member, &whole.type->members)
		if (!member->name && find_member(value_part(whole, member), name, length, searched, found))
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
	return value_failed(whole,
			    arena_printf(whole.process->arena, "there is no member named %.*s", (int)length, name));
}

struct value value_member(struct value whole, const char *name)
{
	return member_named(whole, name, strlen(name));
}

struct value value_find(struct value whole, const char *name)
{
	unsigned searched = 0;
	struct value found;

	if (!whole.failure && find_member(whole, name, strlen(name), &searched, &found))
		return found;
	return value_failed(whole, "its layout is not known");
}

struct value value_variant(struct value whole, const char **name)
{
	const struct type_variant *chosen = NULL;
	uint64_t tag = 0;
	unsigned bits = 64;

	if (whole.failure)
		return whole;
	if (type_complete(whole.type)->tag.type) {
		struct value field = value_part(whole, &whole.type->tag);
		tag = value_number(&field);
		if (field.failure)
			return field;
		bits = field.width ?: (unsigned)field.type->size * 8;
	}
	vec_each (variant, &whole.type->variants)
		if (variant->is_default ? !chosen : !low_bits(variant->tag ^ tag, bits))
			chosen = variant;
	if (!chosen)
		return value_failed(whole, "its tag is that of no variant");
	*name = chosen->member.name;
	return value_part(whole, &chosen->member);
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
		return value_failed(pointer, "it is not a pointer");
	uint64_t address = value_number(&pointer);
	if (!address)
		return value_failed(pointer, "the pointer is null");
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
		return value_failed(array, "it is not an array");
	if (element.failure || !element.type->size)
		return value_failed(element, "the size of an element is not known");
	element.address += index * element.type->size;
	element.entry = array.type->target->kind == TYPE_ARRAY ? NULL : array.type->entry;
	return element;
}

enum storage_state value_bits(const struct value *value, uint64_t offset, unsigned size, uint64_t *bits)
{
	struct storage whole;

	storage_in_memory(&whole, value->address);
	if (value->is_computed)
		whole.pieces[0] =
			(struct piece){PIECE_NUMBER, 64, .size = value->type->size * 8, .number = value->address};
	return storage_read(value->process, value->storage ?: &whole,
			    (value->storage ? value->address * 8 : 0) + value->shift + offset, size,
			    value->type->kind == TYPE_REAL, bits);
}

uint64_t value_number(struct value *value)
{
	uint64_t number;

	if (value->failure)
		return 0;
	uint64_t bits = value->width ?: value->type->size * 8;
	if ((value->type->kind != TYPE_INTEGER && value->type->kind != TYPE_POINTER) || !bits || bits > 64) {
		value->failure = "it is not a number";
		return 0;
	}
	if (value_bits(value, 0, (unsigned)bits, &number) == STORAGE_KNOWN)
		return value->type->is_signed ? (uint64_t)sign_extend(number, (unsigned)bits) : number;
	value->failure = value->storage ? "it is optimized out or cannot be read"
					: memory_explain(value->process, "the memory", value->address);
	return 0;
}
