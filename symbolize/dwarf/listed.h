/* The ranges of units that .debug_aranges lists. Where that section is compressed, the cache keeps them sorted, so that
 * a later run reads only the few chunks that its searches come to. */
#pragma once

#include "symbolize/dwarf/file.h"

/* All of them. */
struct range_index *listed_ranges(struct debug_file *file);

/* The offset of the first listed unit behind this offset, or the size of .debug_info. */
uint64_t listed_start_after(struct debug_file *file, uint64_t offset);

bool listed_has_any(struct debug_file *file);

/* As range_index_find(). */
const struct indexed_range *listed_find(struct debug_file *file, uint64_t address);
