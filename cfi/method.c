#include "cfi/method.h"

#include <string.h>

static const struct {
	const char *name;
	bool guess;
} methods[METHOD_COUNT] = {
	[METHOD_REGISTERS] = {"registers", false},
	[METHOD_SIGNAL] = {"signal", false},
	[METHOD_CFI] = {"cfi", false},
	[METHOD_AT_CALLS] = {"exidx", false},
	[METHOD_STEPPER] = {"ia64", false},
	[METHOD_REGISTERED] = {"jit", false},
	[METHOD_FRAME_SIZES] = {"go", false},
	[METHOD_CODE_ANALYSIS] = {"code-analysis", true},
	[METHOD_FRAME_POINTER] = {"frame-pointer", true},
	[METHOD_BAD_CALL] = {"bad-call", true},
	[METHOD_TAIL_CALL] = {"tail-call", false},
	[METHOD_SCAN] = {"scan", true},
};

const char *method_name(enum method method)
{
	return methods[method].name;
}

enum method method_named(const char *name, size_t length)
{
	enum method method = METHOD_REGISTERS;

	while (method < METHOD_COUNT &&
	       (strlen(methods[method].name) != length || memcmp(methods[method].name, name, length) != 0))
		method++;
	return method;
}

bool method_is_guess(enum method method)
{
	return methods[method].guess;
}
