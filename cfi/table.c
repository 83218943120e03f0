#include "cfi/table.h"

#include <dwarf.h>

enum {
	SEARCH_ENTRY_SIZE = 8
};

uint64_t cfi_table_read_header(struct cfi_table *table, struct bytes header, uint64_t address, struct encoding encoding)
{
	struct cfi_section section = {.bytes = header, .encoding = encoding, .address = address, .data_base = address};
	struct reader reader = reader_of(header, encoding);
	uint8_t version = reader_u8(&reader), frame_encoding = reader_u8(&reader);
	uint8_t count_encoding = reader_u8(&reader), table_encoding = reader_u8(&reader);
	uint64_t eh_frame = cfi_read_pointer(&section, &reader, frame_encoding, 0);

	if (reader.failed || version != 1)
		return 0;
	uint64_t count = cfi_read_pointer(&section, &reader, count_encoding, 0);
	/* Every linker uses this encoding. With another, our own index does the job. */
	if (table_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
	    count <= reader_left(&reader) / SEARCH_ENTRY_SIZE) {
		table->search = reader_bytes(&reader, count * SEARCH_ENTRY_SIZE);
		table->header_address = address;
	}
	return eh_frame;
}

static uint64_t search_field(const struct cfi_table *table, size_t index, size_t field)
{
	struct reader reader = reader_at(table->search, index * SEARCH_ENTRY_SIZE + field * 4, table->section.encoding);

	return (table->header_address + (uint64_t)reader_int(&reader, 4)) & word_mask(reader.encoding);
}

static void build_index(struct arena *arena, struct cfi_table *table)
{
	struct fde fde;

	table->indexed = true;
	for (uint64_t offset = 0, next = 0;; offset = next) {
		enum cfi_entry entry = cfi_parse_entry(&table->section, &next, &fde);
		if (entry == CFI_END)
			break;
		/* The linker leaves the FDEs of discarded functions at address 0. */
		if (entry == CFI_FDE && fde.start && fde.start < fde.end)
			vec_push(arena, &table->index, (struct cfi_index_entry){fde.start, offset});
	}
	vec_sort(&table->index, compare_keys);
}

size_t cfi_table_count(struct arena *arena, struct cfi_table *table)
{
	if (table->search.size)
		return table->search.size / SEARCH_ENTRY_SIZE;
	if (!table->indexed)
		build_index(arena, table);
	return table->index.count;
}

size_t cfi_table_count_up_to(struct arena *arena, struct cfi_table *table, uint64_t address)
{
	size_t low = 0, high = cfi_table_count(arena, table);

	if (!table->search.size)
		return vec_count_up_to(&table->index, address);
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (search_field(table, middle, 0) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool cfi_table_fde(const struct cfi_table *table, size_t index, struct fde *fde)
{
	uint64_t offset = table->search.size ? search_field(table, index, 1) - table->section.address
					     : table->index.at[index].offset;

	return cfi_parse_entry(&table->section, &offset, fde) == CFI_FDE;
}

bool cfi_table_find(struct arena *arena, struct cfi_table *table, uint64_t address, struct fde *fde)
{
	/* An empty FDE can share its start with the real one, and be sorted behind it. */
	for (size_t below = cfi_table_count_up_to(arena, table, address); below && cfi_table_fde(table, below - 1, fde);
	     below--)
		if (fde->start < fde->end)
			return fde->start <= address && address < fde->end;
	return false;
}
