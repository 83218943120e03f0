/* The types and variables that a module's DWARF declares outside functions, by name. */
#pragma once

#include "value/value.h"

/* NULL if the module has no DWARF. Units are read only until a name is found. */
struct scope *scope_of_module(struct process *process, struct module *module);

/* A type by its whole name, as in "shop::Book"; or NULL. */
struct type *scope_type(struct scope *scope, const char *name);

/* A variable that has a fixed address. */
struct value value_named(struct scope *scope, const char *name);
