/* What a name in an expression stands for. */
#pragma once

#include "value/expression/evaluation.h"

/* A variable, a function, a constant or a $register. Without `thorough`, no DWARF is read but what a frame or a symbol
 * points to. False if there is none. A value that it finds may have failed. */
bool names_value(struct evaluation *evaluation, const char *name, bool thorough, struct value *value);

/* `tag` is as for types_named(). With `everywhere`, the DWARF of every module is read. NULL if there is none. */
struct type *names_type(struct evaluation *evaluation, const char *name, int tag, bool everywhere);

/* Says that there is no such name, and which are like it. */
struct value names_fail(struct evaluation *evaluation, const char *at, const char *name);
