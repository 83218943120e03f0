/* From DWARF's entries to types. */
#pragma once

#include "value/dwarf/index.h"
#include "value/type.h"

struct scope {
	struct process *process;
	struct module *module;
	struct index *index;
	struct map types; /* by the address of their entries */
	unsigned depth;   /* of arrays in the making */
};

/* NULL if the module has no DWARF. */
struct scope *types_open(struct process *process, struct module *module);

/* The type of a variable, a member or another type. NULL for void. */
struct type *types_of(struct scope *scope, Dwarf_Die *die);

/* The type that the entry is. NULL for a typedef of void. */
struct type *types_at(struct scope *scope, Dwarf_Die die);

/* By its whole name. The unit, if given, is asked first, since C may have two types of one name. `tag` may be 0 for
 * any, and DW_TAG_structure_type stands for classes too. */
struct type *types_named(struct scope *scope, const char *name, Dwarf_Die *unit, int tag);

/* One of a template's arguments, with packs spread out; NULL if it is none or no type. */
struct type *types_argument(struct type *type, size_t position);

/* A template's argument that is a number. */
bool types_number_argument(struct type *type, size_t position, uint64_t *number);

/* A type or typedef that a class declares, or NULL. */
struct type *types_nested(struct type *type, const char *name);
