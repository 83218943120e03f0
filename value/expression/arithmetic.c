#include "value/expression/arithmetic.h"

#include "cfi/number.h"
#include "value/dynamic.h"
#include "value/printers/printers.h"

#include <inttypes.h>

enum {
	MAX_COMPARED = 1 << 16, /* characters */
	MAX_BASES = 256,
};

struct value arithmetic_need_cast(struct evaluation *evaluation, const char *at)
{
	const struct type *symbol = &evaluation->untyped;
	const char *cast = symbol->size == 1   ? "(char)"
			   : symbol->size == 2 ? "(short)"
			   : symbol->size == 4 ? "(int)"
					       : "(char *)&";

	if (symbol->size == sizeof(uint64_t))
		cast = evaluation->process->encoding.word == sizeof(uint64_t) ? "(char *)" : "(long long)";
	return evaluation_fail(evaluation, at,
			       "%s has %" PRIu64 " bytes and no debug information; give its type, as in %s%s",
			       symbol->name, symbol->size, cast, symbol->name);
}

struct value arithmetic_load(struct evaluation *evaluation, const char *at, struct value value)
{
	struct process *process = evaluation->process;
	struct value inner = value;
	uint64_t bits = 0;

	if (!value.failure && (value.type->kind != TYPE_POINTER || value.type->flavor == FLAVOR_REFERENCE))
		printers_unwrap(&inner);
	if (inner.failure)
		return evaluation_check(evaluation, at, inner);
	struct type *type = inner.type;
	if (type == &evaluation->untyped)
		return arithmetic_need_cast(evaluation, at);
	if (value_is_in_memory(&inner) &&
	    (type->kind == TYPE_ARRAY || (type->kind == TYPE_OTHER && type->flavor == FLAVOR_FUNCTION)))
		return value_computed(process, evaluation_pointer(evaluation, type->target), inner.address);
	bool is_real = type->kind == TYPE_REAL && !type->flavor &&
		       (type->size == sizeof(float) || type->size == sizeof(double));
	if (!is_real && ((type->kind != TYPE_INTEGER && type->kind != TYPE_POINTER) || type->size - 1 >= sizeof bits))
		return evaluation_fail(evaluation, at, "this is no number of up to 64 bits, and no pointer");
	if (!is_real)
		bits = value_number(&inner);
	else if (value_bits(&inner, 0, (unsigned)type->size * 8, &bits) != STORAGE_KNOWN)
		inner.failure =
			inner.storage ? VALUE_OPTIMIZED_OUT : memory_explain(process, "the memory", inner.address);
	if (inner.failure && !evaluation->skipping)
		return evaluation_check(evaluation, at, inner);
	/* A narrow bit field is an int, with or without a sign. */
	return value_computed(process,
			      inner.width && inner.width < 32 && type->flavor != FLAVOR_ENUMERATION
				      ? evaluation_integer(evaluation, sizeof(int32_t), true)
				      : type,
			      bits);
}

uint64_t arithmetic_integer(struct evaluation *evaluation, const char *at, struct value value)
{
	value = arithmetic_load(evaluation, at, value);
	if (!value.failure && value.type->kind != TYPE_INTEGER)
		value = evaluation_fail(evaluation, at, "this is no integer");
	return value_number(&value);
}

static double real_of(struct value loaded)
{
	if (loaded.type->kind == TYPE_REAL)
		return real_from_bits(loaded.address, (size_t)loaded.type->size);
	uint64_t number = value_number(&loaded);
	return loaded.type->is_signed ? (double)(int64_t)number : (double)number;
}

static struct value from_real(struct evaluation *evaluation, struct type *type, double real)
{
	return value_computed(evaluation->process, type, real_to_bits(real, (size_t)type->size));
}

bool arithmetic_is_true(struct evaluation *evaluation, const char *at, struct value value)
{
	value = arithmetic_load(evaluation, at, value);
	return !value.failure && real_of(value) != 0;
}

struct value arithmetic_truth(struct evaluation *evaluation, bool truth)
{
	return value_computed(evaluation->process, evaluation_boolean(evaluation), truth);
}

static struct type *promoted(struct evaluation *evaluation, const struct type *type)
{
	return evaluation_integer(evaluation, max_u64(type->size, sizeof(int32_t)),
				  type->is_signed || type->size < sizeof(int32_t));
}

struct value arithmetic_unary(struct evaluation *evaluation, const char *at, char sign, struct value value)
{
	value = arithmetic_load(evaluation, at, value);
	if (value.failure)
		return value;
	if (sign == '!')
		return arithmetic_truth(evaluation, real_of(value) == 0);
	if (value.type->kind == TYPE_REAL && sign != '~')
		return from_real(evaluation, value.type, sign == '-' ? -real_of(value) : real_of(value));
	uint64_t number = arithmetic_integer(evaluation, at, value);
	return value_computed(evaluation->process, promoted(evaluation, value.type),
			      sign == '-'   ? -number
			      : sign == '~' ? ~number
					    : number);
}

static bool is_comparison(const char *sign)
{
	return sign[1] == '=' || (!sign[1] && (*sign == '<' || *sign == '>'));
}

static struct value compare(struct evaluation *evaluation, const char *sign, bool is_less, bool is_equal, bool is_more)
{
	if (*sign == '=' || *sign == '!')
		return arithmetic_truth(evaluation, is_equal == (*sign == '='));
	return arithmetic_truth(evaluation, (*sign == '<' ? is_less : is_more) || (sign[1] && is_equal));
}

static struct value on_reals(struct evaluation *evaluation, const char *at, const char *sign, struct value left,
			     struct value right)
{
	uint64_t size = max_u64(left.type->kind == TYPE_REAL ? left.type->size : 0,
				right.type->kind == TYPE_REAL ? right.type->size : 0);
	double a = real_of(left), b = real_of(right);

	if (is_comparison(sign))
		return compare(evaluation, sign, a<b, a == b, a> b);
	if (!strchr("+-*/", *sign))
		return evaluation_fail(evaluation, at, "'%s' needs integers", sign);
	return from_real(evaluation, evaluation_real(evaluation, size),
			 *sign == '+'   ? a + b
			 : *sign == '-' ? a - b
			 : *sign == '*' ? a * b
					: a / b);
}

static struct value on_pointers(struct evaluation *evaluation, const char *at, const char *sign, struct value left,
				struct value right)
{
	if (*sign == '+' && left.type->kind != TYPE_POINTER)
		return on_pointers(evaluation, at, sign, right, left);
	uint64_t a = value_number(&left), b = value_number(&right), mask = word_mask(evaluation->process->encoding);
	if (is_comparison(sign))
		return compare(evaluation, sign, (a & mask) < (b & mask), !((a ^ b) & mask), (a & mask) > (b & mask));
	bool are_both = right.type->kind == TYPE_POINTER;
	if (left.type->kind != TYPE_POINTER || (*sign != '-' && (*sign != '+' || are_both)))
		return evaluation_fail(evaluation, at, "'%s' does not take these pointers; cast them to long", sign);
	uint64_t size = type_complete(left.type)->target ? left.type->target->size : 1;
	if (!size || size > INT32_MAX)
		return evaluation_fail(evaluation, at, "the size of what it points at is not known");
	if (are_both)
		return value_computed(
			evaluation->process, evaluation_integer(evaluation, 0, true),
			(uint64_t)(sign_extend(a - b, evaluation->process->encoding.word * 8u) / (int64_t)size));
	return value_computed(evaluation->process, left.type, *sign == '+' ? a + b * size : a - b * size);
}

static uint64_t divide(char sign, uint64_t a, uint64_t b, bool is_signed)
{
	if (!is_signed)
		return sign == '/' ? a / b : a % b;
	if (b == UINT64_MAX)
		return sign == '/' ? -a : 0;
	return (uint64_t)(sign == '/' ? (int64_t)a / (int64_t)b : (int64_t)a % (int64_t)b);
}

static struct value shift(struct evaluation *evaluation, const char *at, char sign, struct value left, uint64_t count)
{
	struct type *type = promoted(evaluation, left.type);
	uint64_t a = value_number(&left);

	if (count >= type->size * 8)
		return evaluation_fail(evaluation, at, "the shift is wider than the number");
	if (sign == '<')
		return value_computed(evaluation->process, type, a << count);
	return value_computed(evaluation->process, type,
			      type->is_signed ? (uint64_t)((int64_t)a >> count) : a >> count);
}

static struct value on_integers(struct evaluation *evaluation, const char *at, const char *sign, struct value left,
				struct value right)
{
	struct type *type = promoted(evaluation, left.type), *other = promoted(evaluation, right.type);

	if (sign[1] == *sign && *sign != '=')
		return shift(evaluation, at, *sign, left, value_number(&right));
	if (other->size > type->size || (other->size == type->size && !other->is_signed))
		type = other;
	left = value_computed(evaluation->process, type, value_number(&left));
	right = value_computed(evaluation->process, type, value_number(&right));
	uint64_t a = value_number(&left), b = value_number(&right), bias = type->is_signed ? 1ull << 63 : 0;
	if (is_comparison(sign))
		return compare(evaluation, sign, a + bias<b + bias, a == b, a + bias> b + bias);
	switch (*sign) {
	case '/':
	case '%':
		if (!b && !evaluation->skipping)
			return evaluation_fail(evaluation, at, "division by zero");
		return value_computed(evaluation->process, type, b ? divide(*sign, a, b, type->is_signed) : 0);
	case '&':
	case '|':
	case '^':
		return value_computed(evaluation->process, type, *sign == '&' ? a & b : *sign == '|' ? a | b : a ^ b);
	default:
		return value_computed(evaluation->process, type, *sign == '+' ? a + b : *sign == '-' ? a - b : a * b);
	}
}

/* A library's text has its length, and C's ends at a NUL. */
struct characters {
	struct value first;
	uint64_t length;
	bool ends_at_nul, is_literal;
};

static bool characters_of(struct value value, struct characters *text)
{
	struct view view = printers_unwrap(&value);

	*text = (struct characters){view.inner, view.length, false, true};
	if (view.kind || value.failure || (value.type->kind != TYPE_ARRAY && value.type->kind != TYPE_POINTER))
		return view.kind == VIEW_TEXT;
	bool is_array = value.type->kind == TYPE_ARRAY;
	*text = (struct characters){value_element(value, 0), is_array ? value.type->count : UINT64_MAX, true,
				    is_array && value.storage};
	return !text->first.failure &&
	       (text->first.type->flavor == FLAVOR_CHARACTER || text->first.type->flavor == FLAVOR_BYTE);
}

/* -1 at the end. */
static int64_t character_at(struct evaluation *evaluation, const char *at, const struct characters *text,
			    uint64_t index)
{
	if (index >= text->length)
		return -1;
	struct value character = value_inside(text->first, index * text->first.type->size, text->first.type);
	uint64_t code =
		low_bits(value_number(&character), (unsigned)min_u64(character.type->size, sizeof(uint32_t)) * 8);
	evaluation_check(evaluation, at, character);
	return !code && text->ends_at_nul ? -1 : (int64_t)code;
}

struct value arithmetic_binary(struct evaluation *evaluation, const char *at, const char *sign, struct value left,
			       struct value right)
{
	struct characters a, b;

	if (is_comparison(sign) && characters_of(left, &a) && characters_of(right, &b) &&
	    (a.is_literal || b.is_literal)) {
		for (uint64_t i = 0; i < MAX_COMPARED && !evaluation->error; i++) {
			int64_t x = character_at(evaluation, at, &a, i), y = character_at(evaluation, at, &b, i);
			if (x != y || x < 0)
				return compare(evaluation, sign, x<y, x == y, x> y);
		}
		return evaluation_fail(evaluation, at, "the texts are too long to compare");
	}
	left = arithmetic_load(evaluation, at, left);
	right = arithmetic_load(evaluation, at, right);
	if (left.failure || right.failure)
		return left.failure ? left : right;
	if (left.type->kind == TYPE_REAL || right.type->kind == TYPE_REAL)
		return on_reals(evaluation, at, sign, left, right);
	if (left.type->kind == TYPE_POINTER || right.type->kind == TYPE_POINTER)
		return on_pointers(evaluation, at, sign, left, right);
	return on_integers(evaluation, at, sign, left, right);
}

static struct value base_of(struct value object, const struct type *type, unsigned *steps)
{
	if (object.failure || object.type == type ||
	    (object.type->size == type->size && type->name && strcmp(object.type->name ?: "", type->name) == 0))
		return object;
	vec_each (member, &type_complete(object.type)->members) {
		struct value base = member->is_base && ++*steps < MAX_BASES
					    ? base_of(value_part(object, member), type, steps)
					    : value_failed(object, "");
		if (!base.failure)
			return base;
	}
	return value_failed(object, "it is of another class");
}

/* Between a class and its base, the address moves. */
static uint64_t convert_address(struct evaluation *evaluation, struct type *from, struct type *to, uint64_t address)
{
	unsigned steps = 0;

	if (!address || !from || !to || from->kind != TYPE_STRUCTURE || to->kind != TYPE_STRUCTURE)
		return address;
	struct value object = value_at(evaluation->process, from, address);
	struct value base = base_of(object, to, &steps);
	if (base.failure)
		base = base_of(dynamic_object(evaluation->variables, object), to, &steps);
	if (!base.failure)
		return base.address;
	base = base_of(value_at(evaluation->process, to, 0), from, &steps);
	return base.failure ? address : address - base.address;
}

static struct value cast_symbol(struct evaluation *evaluation, const char *at, struct type *type, struct value symbol)
{
	uint64_t size = symbol.type->size;

	if (size && (type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCTURE ? type->size > size : type->size != size))
		return arithmetic_need_cast(evaluation, at);
	return value_inside(symbol, 0, type);
}

struct value arithmetic_cast(struct evaluation *evaluation, const char *at, struct type *type, struct value value)
{
	if (value.failure || !type)
		return evaluation_check(evaluation, at, value_failed(value, "void has no value"));
	if (value.type == &evaluation->untyped)
		return cast_symbol(evaluation, at, type, value);
	if (type->kind == TYPE_STRUCTURE || type->kind == TYPE_ARRAY) {
		if (!value_is_in_memory(&value))
			return evaluation_fail(evaluation, at,
					       "only what lies in memory can be read as a structure or an array");
		return value_at(evaluation->process, type,
				convert_address(evaluation, value.type, type, value.address));
	}
	value = arithmetic_load(evaluation, at, value);
	if (value.failure)
		return value;
	bool is_real = type->kind == TYPE_REAL;
	if (type->kind == TYPE_OTHER || type->size - 1 >= sizeof(uint64_t) ||
	    (is_real && (type->flavor || type->size < sizeof(float))))
		return evaluation_fail(evaluation, at, "nothing can be converted to this type");
	double real = real_of(value);
	if (is_real || type->flavor == FLAVOR_BOOLEAN)
		return is_real ? from_real(evaluation, type, real) : arithmetic_truth(evaluation, real != 0);
	if (value.type->kind == TYPE_REAL && !(real >= -0x1p63 && real < 0x1p64))
		return evaluation_fail(evaluation, at, "the number does not fit an integer");
	if (value.type->kind == TYPE_REAL)
		return value_computed(evaluation->process, type, real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real);
	return value_computed(evaluation->process, type,
			      convert_address(evaluation, type_complete(value.type)->target,
					      type_complete(type)->target, value_number(&value)));
}
