#include "value/printers/parts.h"

enum {
	MAX_STEPS = 512 /* damaged DWARF can make a structure its own member */
};

static struct value dig(struct value whole, const char *name, unsigned *steps)
{
	struct value found = value_find(whole, name);

	if (whole.failure || !found.failure || whole.type->kind != TYPE_STRUCTURE)
		return found;
	vec_each (member, &type_complete(whole.type)->members) {
		if (member->type->kind != TYPE_STRUCTURE || ++*steps > MAX_STEPS)
			continue;
		struct value inner = dig(value_part(whole, member), name, steps);
		if (!inner.failure)
			return inner;
	}
	return found;
}

struct value parts_dig(struct value whole, const char *name)
{
	unsigned steps = 0;

	return dig(whole, name, &steps);
}

struct value parts_dig_either(struct value whole, const char *name, const char *other)
{
	struct value found = parts_dig(whole, name);

	return found.failure ? parts_dig(whole, other) : found;
}

static struct value first_scalar(struct value whole, unsigned *steps)
{
	if (whole.failure || (whole.type->kind != TYPE_STRUCTURE && whole.type->kind != TYPE_ARRAY && whole.type->size))
		return whole;
	vec_each (member, &type_complete(whole.type)->members) {
		if (++*steps > MAX_STEPS)
			break;
		struct value inner = first_scalar(value_part(whole, member), steps);
		if (!inner.failure)
			return inner;
	}
	return value_failed(whole, "its layout is not known");
}

struct value parts_scalar(struct value whole)
{
	unsigned steps = 0;

	return first_scalar(whole, &steps);
}

uint64_t parts_number(struct value whole, const char *name, bool *failed)
{
	struct value part = parts_scalar(parts_dig(whole, name));
	uint64_t number = value_number(&part);

	*failed |= part.failure != NULL;
	return number;
}

static uint64_t alignment_of(const struct process *process, struct type *type, unsigned *steps)
{
	const struct machine *machine = process->machine;
	uint64_t alignment = 1;

	if (!type || ++*steps > MAX_STEPS)
		return 1;
	if (type->alignment)
		return type->alignment;
	if (type->kind == TYPE_ARRAY)
		return alignment_of(process, type->target, steps);
	if (type->kind != TYPE_STRUCTURE) {
		/* The one 32-bit machine with the x87's format aligns nothing to more than a word. */
		bool is_lax = machine && machine->register_size == 4 && machine->long_double == LONG_DOUBLE_X87;
		alignment = type->size >> (type->flavor == FLAVOR_COMPLEX);
		return max_u64(min_u64(alignment, is_lax ? 4 : 2u * process->encoding.word), 1);
	}
	vec_each (member, &type_complete(type)->members) {
		uint64_t own = alignment_of(process, member->type, steps);
		/* A packed structure shows in a member or a size that is out of line. */
		if (!member->width && (member->offset / 8 % own || type->size % own))
			return 1;
		alignment = max_u64(alignment, own);
	}
	return alignment;
}

uint64_t parts_alignment(const struct process *process, struct type *type)
{
	unsigned steps = 0;

	return alignment_of(process, type, &steps);
}
