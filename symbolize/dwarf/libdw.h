/* A file of DWARF in libdw, which reads variables and types. libelf opens it. */
#pragma once

#include "symbolize/dwarf/libdw_elf.h"

/* The whole file, with the one that dwz moved its shared entries to. NULL if libdw refuses it. */
Dwarf *libdw_file(struct debug_file *file);
