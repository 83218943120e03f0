/* Variables of the runtime. A stripped program has no symbols for them, so they are known by what they hold. */
#pragma once

#include "runtime/go/layout.h"

/* runtime.allgs: an array of pointers to every g that was ever made. */
struct go_g_list {
	uint64_t at, count; /* `at` is 0 if it was not found */
};

/* Needs go->layout. */
struct go_g_list go_find_g_list(const struct go *go);

/* The address of runtime.waitReasonStrings, or 0. */
uint64_t go_find_wait_reasons(const struct go *go);

/* One of those strings. NULL if it is empty or makes no sense. */
const char *go_wait_reason(const struct go *go, uint64_t reasons, uint8_t index);
