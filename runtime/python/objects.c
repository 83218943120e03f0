#include "runtime/python/objects.h"

#include "base/limits.h"
#include "runtime/cut_text.h"

/* Of tp_flags, in every version. */
enum {
	FLAG_HEAP_TYPE = 1 << 9,
	FLAG_METACLASS = 31, /* the number of the bit */
};

enum {
	MAX_BASES = 256,
	MAX_TYPE_NAME_LENGTH = 1024,
	TAG_SIGN_MASK = 3, /* of an integer, from 3.12 on */
	TAG_NEGATIVE = 2,
	TAG_COUNT_SHIFT = 3,
};

static const struct {
	const char *name;
	enum python_kind kind;
} known_types[] = {
	{"NoneType", KIND_NONE},
	{"bool", KIND_BOOL},
	{"int", KIND_INT},
	{"float", KIND_FLOAT},
	{"complex", KIND_COMPLEX},
	{"str", KIND_STR},
	{"bytes", KIND_BYTES},
	{"bytearray", KIND_BYTEARRAY},
	{"tuple", KIND_TUPLE},
	{"list", KIND_LIST},
	{"dict", KIND_DICT},
	{"set", KIND_SET},
	{"frozenset", KIND_FROZENSET},
	{"range", KIND_RANGE},
	{"type", KIND_TYPE},
	{"function", KIND_FUNCTION},
	{"module", KIND_MODULE},
	{"BaseException", KIND_EXCEPTION},
	{"code", KIND_CODE},
	{"cell", KIND_CELL},
	{"weakref", KIND_WEAKREF},
	{"weakref.ReferenceType", KIND_WEAKREF},
	{"Context", KIND_CONTEXT},
	{"_contextvars.Context", KIND_CONTEXT},
	{"_asyncio.Task", KIND_TASK},
	{"generator", KIND_GENERATOR},
	{"coroutine", KIND_GENERATOR},
	{"async_generator", KIND_GENERATOR},
	{"coroutine_wrapper", KIND_AWAITABLE},
	{"async_generator_asend", KIND_AWAITABLE},
	{"async_generator_athrow", KIND_AWAITABLE},
	{"anext_awaitable", KIND_AWAITABLE},
};

/* A program may call a class of its own `list`, but a class statement cannot put a dot into the name. */
static enum python_kind kind_named(const char *name, uint64_t flags)
{
	for (size_t i = 0; name && i < COUNT_OF(known_types); i++)
		if (strcmp(name, known_types[i].name) == 0 && (!(flags & FLAG_HEAP_TYPE) || strchr(name, '.')))
			return known_types[i].kind;
	return KIND_OTHER;
}

static const char *name_of_type(struct python *python, uint64_t type)
{
	uint64_t address = python_get(python, type, PYTHON_TYPE_NAME);
	const char *name = cut_text_read(python->process, address, MAX_TYPE_NAME_LENGTH);

	python->unreadable = name ? python->unreadable : address;
	return name && python_spend(python, strlen(name) + 1) ? name : NULL;
}

const struct python_type *python_type_at(struct python *python, uint64_t address)
{
	static const struct python_type none = {.name = "?"};
	struct python_type *type = map_get(&python->types, address);

	if (type)
		return type;
	uint64_t flags = python_get(python, address, PYTHON_TYPE_FLAGS);
	uint64_t metaclass = python_get(python, address, PYTHON_OBJECT_TYPE);
	if (!(python_get(python, metaclass, PYTHON_TYPE_FLAGS) >> FLAG_METACLASS & 1))
		return &none;
	const char *name = name_of_type(python, address);
	if (!name)
		return &none;
	type = arena_new(python->process->arena, struct python_type);
	*type = (struct python_type){address, flags, name, kind_named(name, flags), .is_class = flags & FLAG_HEAP_TYPE};
	uint64_t base = address;
	for (unsigned i = 0; type->kind == KIND_OTHER && i < MAX_BASES; i++) {
		if (!(base = python_get(python, base, PYTHON_TYPE_BASE)))
			break;
		type->kind = kind_named(name_of_type(python, base), python_get(python, base, PYTHON_TYPE_FLAGS));
		type->is_derived = true;
	}
	type->base_size = python_get(python, base, PYTHON_TYPE_INSTANCE_SIZE);
	map_put(python->process->arena, &python->types, address, type);
	return type;
}

const struct python_type *python_type_of(struct python *python, uint64_t object)
{
	return python_type_at(python, python_get(python, object, PYTHON_OBJECT_TYPE));
}

static struct python_characters characters_of_string(struct python *python, uint64_t string)
{
	uint64_t size = python_get(python, string, PYTHON_STRING_KIND), data;

	if (!python_get(python, string, PYTHON_STRING_IS_COMPACT))
		data = python_get(python, string, PYTHON_STRING_DATA);
	else if (python_get(python, string, PYTHON_STRING_IS_ASCII))
		data = python_address(python, string, PYTHON_STRING_ASCII_DATA);
	else
		data = python_address(python, string, PYTHON_STRING_COMPACT_DATA);
	return (struct python_characters){data, python_get(python, string, PYTHON_STRING_LENGTH),
					  size == 1 || size == 2 || size == 4 ? (unsigned)size : 0};
}

struct python_characters python_characters(struct python *python, uint64_t object)
{
	switch (python_type_of(python, object)->kind) {
	case KIND_STR:
		return characters_of_string(python, object);
	case KIND_BYTES:
		return (struct python_characters){python_address(python, object, PYTHON_BYTES_DATA),
						  python_get(python, object, PYTHON_OBJECT_SIZE), 1};
	case KIND_BYTEARRAY:
		return (struct python_characters){python_get(python, object, PYTHON_BYTEARRAY_DATA),
						  python_get(python, object, PYTHON_OBJECT_SIZE), 1};
	default:
		return (struct python_characters){0};
	}
}

/* Bytes of a file's name that were not UTF-8 stand as the surrogates from U+DC80 on, and become those bytes again. */
char *python_put_utf8(char *out, uint32_t point)
{
	static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
	unsigned more = (unsigned)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	if (point - 0xdc80 < 0x80)
		more = 0;
	*out++ = (char)(leads[more] | point >> 6 * more);
	while (more--)
		*out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return out;
}

const char *python_text(struct python *python, uint64_t string)
{
	struct python_characters characters = python_characters(python, string);
	uint64_t count = min_u64(characters.count, LIMIT_NAME_LENGTH), point;

	if (!characters.size || !python_is(python, string, KIND_STR) ||
	    !python_spend(python, count * PYTHON_MAX_UTF8_SIZE))
		return NULL;
	char *text = arena_array(python->process->arena, (size_t)count * PYTHON_MAX_UTF8_SIZE + 1, char), *out = text;
	for (uint64_t i = 0; i < count; i++) {
		uint64_t address = characters.address + i * characters.size;
		if (!memory_uint(python->process, address, characters.size, &point)) {
			python->unreadable = address;
			return NULL;
		}
		out = python_put_utf8(out, (uint32_t)point);
	}
	return cut_text_mark(python->process->arena, text, count < characters.count);
}

uint64_t python_item(struct python *python, uint64_t tuple, uint64_t index)
{
	if (!python_is(python, tuple, KIND_TUPLE) || index >= python_get(python, tuple, PYTHON_OBJECT_SIZE))
		return 0;
	return python_word(python, python_address(python, tuple, PYTHON_TUPLE_ITEMS), (int64_t)index);
}

struct python_digits python_digits(struct python *python, uint64_t integer)
{
	uint64_t address = python_address(python, integer, PYTHON_INTEGER_DIGITS);

	if (python_has(python, PYTHON_INTEGER_TAG)) {
		uint64_t tag = python_get(python, integer, PYTHON_INTEGER_TAG);
		return (struct python_digits){address, tag >> TAG_COUNT_SHIFT, (tag & TAG_SIGN_MASK) == TAG_NEGATIVE};
	}
	int64_t size = python_get_signed(python, integer, PYTHON_OBJECT_SIZE);
	return (struct python_digits){address, size < 0 ? -(uint64_t)size : (uint64_t)size, size < 0};
}

bool python_unsigned(struct python *python, uint64_t integer, uint64_t *number)
{
	struct python_digits digits = python_digits(python, integer);
	uint64_t digit;

	*number = 0;
	if (!python_is(python, integer, KIND_INT) || digits.negative || digits.count > 64 / PYTHON_DIGIT_BITS + 1)
		return false;
	for (uint64_t i = digits.count; i--; *number = *number << PYTHON_DIGIT_BITS | digit)
		if (*number >> (64 - PYTHON_DIGIT_BITS) ||
		    !memory_uint(python->process, digits.address + i * PYTHON_DIGIT_SIZE, PYTHON_DIGIT_SIZE, &digit))
			return false;
	return true;
}
