/* Finding the FDE for an address in one section. */
#pragma once

#include "base/vec.h"
#include "cfi/entry.h"

struct cfi_index_entry {
	uint64_t start, offset;
};

/* Fill in `section`; the rest may stay zero. */
struct cfi_table {
	struct cfi_section section;

	/* The search table of .eh_frame_hdr: pairs of a start and an FDE's address, relative to `header_address`. */
	struct bytes search;
	uint64_t header_address;

	bool indexed; /* without a search table, our own index is made on first use */
	VEC(struct cfi_index_entry) index;
};

/* Reads an .eh_frame_hdr: takes its search table if it is usable, and returns the address of .eh_frame, or 0. */
uint64_t cfi_table_read_header(struct cfi_table *table, struct bytes header, uint64_t address,
			       struct encoding encoding);

/* The FDEs in the order of their starts: how many there are, how many start at or below an address, and one of them.
 * cfi_table_fde() is false for a broken one. */
size_t cfi_table_count(struct arena *arena, struct cfi_table *table);
size_t cfi_table_count_up_to(struct arena *arena, struct cfi_table *table, uint64_t address);
bool cfi_table_fde(const struct cfi_table *table, size_t index, struct fde *fde);

/* The FDE that covers the address, which is without the bias. */
bool cfi_table_find(struct arena *arena, struct cfi_table *table, uint64_t address, struct fde *fde);
