#pragma once

#include "base/arena.h"

/* Whether the name is that of C++, Rust or D. */
bool demangle_is_mangled(const char *symbol);

/* The name of the function that a symbol stands for, with its namespaces, and without its parameters, its version
 * and a compiler's suffix such as ".cold". A symbol that does not demangle within LIMIT_NAME_LENGTH stays as it is. */
const char *demangle_function(struct arena *arena, const char *symbol);

/* "lift.doors.jam" for GNAT's "lift__doors__jam". Only DWARF tells that a name is Ada's. */
const char *demangle_ada(struct arena *arena, const char *name);

/* A function's name without the prefixes of glibc's aliases: "raise" for "__GI___libc_raise". */
const char *demangle_plain_name(const char *function);

/* The whole of a C++ symbol, as __cxa_demangle() gives it. Any other stays as it is. */
const char *demangle_with_parameters(struct arena *arena, const char *symbol);
