#include "symbolize/dwarf/assembly.h"

#include "symbolize/dwarf/directory.h"
#include "symbolize/dwarf/lines.h"
#include "symbolize/dwarf/listed.h"

#include <dwarf.h>
#include <fnmatch.h>

enum {
	MAX_UNIT_SIZE = 256
};

struct table {
	uint64_t offset;
	bool tried;
	struct unit *unit;
};

struct assembly {
	struct map tables; /* those before `next`, by their first address */
	uint64_t next;
};

/* The listed range with the address, if its unit is as small as an assembler's and dear to reach; or NULL. */
static const struct indexed_range *far_range(struct debug_file *file, uint64_t address)
{
	const struct indexed_range *range = listed_find(file, address);

	return range && section_is_far(&file->sections[DEBUG_INFO], range->offset) &&
			       listed_start_after(file, range->offset) - range->offset <= MAX_UNIT_SIZE
		       ? range
		       : NULL;
}

/* The address that the table's program sets first of all, or 0. Earlier versions lack the folder of the compilation. */
static uint64_t first_address(struct reader table, uint8_t offset_size)
{
	if (reader_u16(&table) != 5)
		return 0;
	reader_skip(&table, 2); /* the sizes of an address and a segment */
	reader_skip(&table, reader_uint(&table, offset_size));
	if (reader_u8(&table) != 0 || reader_uleb(&table) != 1u + table.encoding.word ||
	    reader_u8(&table) != DW_LNE_set_address)
		return 0;
	return reader_word(&table);
}

static struct table *table_at(struct debug_file *file, uint64_t start)
{
	struct assembly *self = file->assembly = file->assembly ?: arena_new(file->arena, struct assembly);
	struct table *found = map_get(&self->tables, start);
	uint8_t offset_size;

	while (!found) {
		struct reader reader = section_table(&file->sections[DEBUG_LINE], self->next,
						     file->image->header.encoding, &offset_size);
		if (reader.failed)
			break;
		uint64_t address = first_address(reader, offset_size);
		if (address) {
			struct table *table = arena_new(file->arena, struct table);
			table->offset = self->next;
			map_put(file->arena, &self->tables, address, table);
			found = address == start ? table : NULL;
		}
		self->next += reader.bytes.size;
	}
	return found;
}

struct unit *assembly_unit(struct debug_file *file, uint64_t start)
{
	struct table *table = table_at(file, start);

	if (table && !table->tried) {
		struct unit *unit = arena_new(file->arena, struct unit);
		*unit = (struct unit){.file = file,
				      .version = 5,
				      .encoding = file->image->header.encoding,
				      .language = DW_LANG_Mips_Assembler};
		lines_open(unit, table->offset);
		table->tried = true;
		table->unit = fnmatch("*.[Ss]", lines_file(unit, 0) ?: "", 0) == 0 ? unit : NULL;
	}
	return table ? table->unit : NULL;
}

void assembly_expect(struct debug_file *file, uint64_t address)
{
	const struct indexed_range *range = far_range(file, address);

	if (range)
		file->expected_lines = max_u64(file->expected_lines, range->offset);
	else
		directory_expect(file, address);
}

struct unit *assembly_far_unit(struct debug_file *file, uint64_t address)
{
	directory_inflate_ahead(file);
	const struct indexed_range *range = far_range(file, address);

	return range ? assembly_unit(file, range->start) : NULL;
}
