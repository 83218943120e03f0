/* Names with the namespaces, classes and functions around them. */
#pragma once

#include "process/process.h"

#include <elfutils/libdw.h>

/* As the source would write it: without the namespaces that are inline or have no name. NULL if it has no name. */
const char *qualified_name(struct process *process, Dwarf_Die *die);

/* The last part of such a name: "map<a::b>" of "std::map<a::b>". */
const char *qualified_last_part(const char *name);

/* Whether two names are the same but for blanks and unnamed namespaces. */
bool qualified_equal(const char *left, const char *right);

/* Whether `name` is `ending`, or lies in namespaces that `ending` leaves out. */
bool qualified_ends_with(const char *name, const char *ending);
