/* Names that are not a frame's own: variables, functions and constants, in every module. */
#pragma once

#include "value/expression/evaluation.h"

/* Each returns false if there is no such name. A value that it finds may have failed. */

/* In the frame's unit, which knows its static variables from their namesakes. */
bool globals_in_unit(struct evaluation *evaluation, const char *name, struct value *value);

/* By the symbol tables, which tell which units of which module are worth reading. */
bool globals_by_symbol(struct evaluation *evaluation, const char *name, struct value *value);

/* By reading all of the program's and the frame's DWARF: constants, and 'file.c'::name and function::name. */
bool globals_by_reading(struct evaluation *evaluation, const char *name, struct value *value);

/* The modules in the order in which they are searched: the frame's, the program, the others. NULL past the last. */
struct module *globals_module(const struct evaluation *evaluation, size_t position);
