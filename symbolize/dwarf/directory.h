/* Which unit of a file has an address or an entry. */
#pragma once

#include "symbolize/dwarf/unit.h"

/* The unit that covers the address, or NULL. */
struct unit *directory_unit(struct debug_file *file, uint64_t address);

/* Says that the address will be looked up, so that the next lookup inflates far enough for it too. */
void directory_expect(struct debug_file *file, uint64_t address);

/* Whether a second thread is now inflating what those lookups need, as it does where that is much. */
bool directory_inflate_ahead(struct debug_file *file);

/* Whether the file's tables leave the address out, and a search of all units for it would be dear. */
bool directory_is_dear(struct debug_file *file, uint64_t address);

/* The range that has the offset of the unit for the address, or NULL if that takes more to tell than for most. */
const struct indexed_range *directory_guess(struct debug_file *file, uint64_t address);

/* The unit that holds an offset of .debug_info, or NULL. */
struct unit *directory_unit_around(struct debug_file *file, uint64_t offset);
