/* Split DWARF: the half of a unit that stays in a .dwo file, or in a .dwp package of those. DWARF 5's, and GNU's for 4.
 */
#pragma once

#include "symbolize/dwarf/unit.h"

/* The skeleton's other half in a file that was opened as split, or NULL if that has none with the skeleton's ID. */
struct unit *split_find(struct debug_file *file, struct unit *skeleton);
