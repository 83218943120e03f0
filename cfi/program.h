/* The interpreter of DW_CFA instructions. */
#pragma once

#include "cfi/entry.h"
#include "cfi/row.h"

/* Works out the row at an address within the FDE, both without the bias. *end, unless NULL, receives the address at
 * which the next row begins. False if the instructions are malformed. */
bool cfi_run(const struct fde *fde, uint64_t address, struct row_draft *draft, uint64_t *end);

/* The same as a finished row, or NULL. */
const struct row *cfi_row(struct arena *arena, const struct fde *fde, uint64_t address);
