/* The libelf handles that libdw reads through. The arena owns every result. */
#pragma once

#include "symbolize/dwarf/unit.h"

#include <elfutils/libdw.h>

/* NULL if libelf refuses the image. */
Elf *libdw_open_elf(const struct image *image);

/* Has libdw see these contents in the section. */
bool libdw_set_section(Elf_Scn *section, enum debug_kind kind, struct bytes contents);

/* NULL if libdw refuses the file. */
Dwarf *libdw_begin(struct arena *arena, Elf *elf);

/* For DWARF that libdw would not take from its file: an image in memory that has these sections. */
Dwarf *libdw_of_sections(const struct debug_file *file, const struct bytes contents[DEBUG_KINDS]);
