/* Every further thread begins in clone(), which is assembly, and whose unit lies far into the C library's .debug_info.
 * Of an assembler's unit a frame needs only the line table. So that is sought by its address, which spares inflating
 * all the units before. */
#pragma once

#include "symbolize/dwarf/unit.h"

/* As directory_expect(), for a lookup that will try assembly_far_unit() first. */
void assembly_expect(struct debug_file *file, uint64_t address);

/* What assembly_unit() has for the address, if the true one is dear to reach. Otherwise NULL. */
struct unit *assembly_far_unit(struct debug_file *file, uint64_t address);

/* A unit without entries, which only lines.h can use. NULL unless a line table of DWARF 5 begins at the address, and
 * its source is assembly. */
struct unit *assembly_unit(struct debug_file *file, uint64_t start);
