/* Python's objects, by their addresses. Each function checks the object's type, and takes 0 or damage for "none". */
#pragma once

#include "runtime/python/reader.h"

enum python_kind {
	KIND_NOT_AN_OBJECT,
	KIND_OTHER,
	KIND_NONE,
	KIND_BOOL,
	KIND_INT, /* from here to KIND_DICT, each has a literal */
	KIND_FLOAT,
	KIND_COMPLEX,
	KIND_STR,
	KIND_BYTES,
	KIND_BYTEARRAY,
	KIND_TUPLE,
	KIND_LIST,
	KIND_DICT,
	KIND_SET,
	KIND_FROZENSET,
	KIND_RANGE,
	KIND_TYPE,
	KIND_FUNCTION,
	KIND_MODULE,
	KIND_EXCEPTION,
	KIND_CODE,
	KIND_CELL,
	KIND_WEAKREF,
	KIND_CONTEXT,
	KIND_TASK,
	KIND_GENERATOR, /* also a coroutine, or an asynchronous generator */
	KIND_AWAITABLE, /* a wrapper whose first member is the generator that it drives */
};

struct python_type {
	uint64_t address, flags;
	const char *name;
	enum python_kind kind; /* of the nearest base class that has one */
	bool is_derived;       /* from that class */
	bool is_class;         /* it was made while the program ran */
	uint64_t base_size;    /* of that class's instances */
};

/* The type at the address, and that of the object at the address. Never NULL. */
const struct python_type *python_type_at(struct python *python, uint64_t address);
const struct python_type *python_type_of(struct python *python, uint64_t object);

static inline bool python_is(struct python *python, uint64_t object, enum python_kind kind)
{
	return python_type_of(python, object)->kind == kind;
}

/* The characters of a string, each of one, two or four bytes; or the bytes of a bytes object or a bytearray. */
struct python_characters {
	uint64_t address, count;
	unsigned size; /* 0 if the object is none of those */
};

struct python_characters python_characters(struct python *python, uint64_t object);

enum {
	PYTHON_MAX_UTF8_SIZE = 4
};

/* Writes a code point as UTF-8, and returns the end. */
char *python_put_utf8(char *out, uint32_t point);

/* A string as UTF-8, cut at LIMIT_NAME_LENGTH characters, or NULL. */
const char *python_text(struct python *python, uint64_t string);

/* A tuple's item, or 0. */
uint64_t python_item(struct python *python, uint64_t tuple, uint64_t index);

/* An integer's magnitude is `count` digits of PYTHON_DIGIT_BITS, the lowest first. */
enum {
	PYTHON_DIGIT_BITS = 30,
	PYTHON_DIGIT_SIZE = 4,
};

struct python_digits {
	uint64_t address, count;
	bool negative;
};

struct python_digits python_digits(struct python *python, uint64_t integer);

/* False unless the object is an integer from 0 to UINT64_MAX. */
bool python_unsigned(struct python *python, uint64_t integer, uint64_t *number);
