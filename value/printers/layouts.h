/* Types that programs use but that DWARF often only declares, since their library instantiates them. */
#pragma once

#include "process/process.h"
#include "value/type.h"

#include <elfutils/libdw.h>

/* The type of this whole name as its library's ABI fixes it, or NULL. */
struct type *layouts_type(struct process *process, const char *name, Dwarf_Die *declaration);
