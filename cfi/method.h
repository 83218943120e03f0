/* The ways in which a frame can be found. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum method {
	METHOD_REGISTERS, /* the first frame */
	METHOD_SIGNAL,
	METHOD_CFI,
	METHOD_AT_CALLS,    /* an architecture's own tables, which hold at calls alone */
	METHOD_STEPPER,     /* an architecture's own walk: see struct stepper */
	METHOD_REGISTERED,  /* tables that a code generator registered */
	METHOD_FRAME_SIZES, /* a runtime's table of them */
	METHOD_CODE_ANALYSIS,
	METHOD_FRAME_POINTER,
	METHOD_BAD_CALL,
	METHOD_TAIL_CALL,
	METHOD_SCAN,
	METHOD_COUNT,
};

/* A set of methods has one bit for each. */
#define METHODS_ALL ((1u << METHOD_COUNT) - 1)

static inline bool methods_have(unsigned methods, enum method method)
{
	return methods >> method & 1;
}

/* The name in reports and for --unwind. */
const char *method_name(enum method method);

/* The method with the name of `length` bytes, or METHOD_COUNT. */
enum method method_named(const char *name, size_t length);

/* Whether it infers what no table states. */
bool method_is_guess(enum method method);
