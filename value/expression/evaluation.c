#include "value/expression/evaluation.h"

struct value evaluation_fail(struct evaluation *evaluation, const char *at, const char *format, ...)
{
	va_list arguments;

	if (!evaluation->error) {
		va_start(arguments, format);
		evaluation->error = arena_vprintf(evaluation->arena, format, arguments);
		va_end(arguments);
		evaluation->error_at = at;
	}
	return (struct value){.process = evaluation->process, .failure = evaluation->error};
}

struct value evaluation_check(struct evaluation *evaluation, const char *at, struct value value)
{
	return value.failure ? evaluation_fail(evaluation, at, "%s", value.failure) : value;
}

struct type *evaluation_integer(struct evaluation *evaluation, uint64_t size, bool is_signed)
{
	struct type *type = type_integer(evaluation->arena, size ?: evaluation->process->encoding.word, is_signed);
	const char *name = size == 1 ? "char" : size == 2 ? "short" : size == 4 ? "int" : "long";

	if (type->size > evaluation->process->encoding.word)
		name = size == sizeof(uint64_t) ? "long long" : "__int128";
	type->name = is_signed && size != 1
			     ? name
			     : arena_printf(evaluation->arena, "%ssigned %s", is_signed ? "" : "un", name);
	type->flavor = size == 1 ? FLAVOR_BYTE : FLAVOR_PLAIN;
	return type;
}

static struct type *named(struct type *type, const char *name, enum type_kind kind, enum type_flavor flavor)
{
	type->name = name;
	type->kind = kind;
	type->flavor = (uint8_t)flavor;
	return type;
}

struct type *evaluation_real(struct evaluation *evaluation, uint64_t size)
{
	return named(type_integer(evaluation->arena, size, false), size == sizeof(float) ? "float" : "double",
		     TYPE_REAL, FLAVOR_PLAIN);
}

struct type *evaluation_character(struct evaluation *evaluation)
{
	/* Where DWARF does not tell: on most machines that have a link register, a char has no sign. */
	const struct machine *machine = evaluation->process->machine;

	return named(type_integer(evaluation->arena, 1, !machine || !machine->has_link_register), "char", TYPE_INTEGER,
		     FLAVOR_CHARACTER);
}

struct type *evaluation_boolean(struct evaluation *evaluation)
{
	return named(type_integer(evaluation->arena, 1, false), "bool", TYPE_INTEGER, FLAVOR_BOOLEAN);
}

struct type *evaluation_pointer(struct evaluation *evaluation, struct type *target)
{
	return type_pointer(evaluation->arena, evaluation->process->encoding.word, target);
}
