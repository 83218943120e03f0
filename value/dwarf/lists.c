#include "value/dwarf/lists.h"

#include "base/arena.h"

#include <gelf.h>

enum {
	FIRST_VERSION = 5, /* before it, a length had two bytes */
	MAX_NUMBER_SIZE = 10,
	HEADER_SIZE_32 = 12,
	HEADER_SIZE_64 = 20,
};

/* What follows each kind of entry: numbers, addresses and an expression. The last is GNU's pair of views. */
static const char *const shapes[] = {
	[DW_LLE_base_addressx] = "n", [DW_LLE_startx_endx] = "nne",    [DW_LLE_startx_length] = "nne",
	[DW_LLE_offset_pair] = "nne", [DW_LLE_default_location] = "e", [DW_LLE_base_address] = "a",
	[DW_LLE_start_end] = "aae",   [DW_LLE_start_length] = "ane",   "nn"};

/* Whether the entries lie within the section, up to one at which libdw stops. */
static bool entries_fit(struct reader reader, uint8_t address_size)
{
	for (unsigned kind; (kind = reader_u8(&reader)) != DW_LLE_end_of_list && kind < COUNT_OF(shapes);) {
		for (const char *part = shapes[kind]; *part; part++) {
			size_t start = reader.offset;
			uint64_t number = *part == 'a' ? address_size : reader_uleb(&reader);
			if (reader.offset - start > MAX_NUMBER_SIZE - (size_t)(*part == 'e'))
				return false;
			if (*part != 'n')
				reader_skip(&reader, number);
		}
	}
	return !reader.failed;
}

static bool list_fits(struct reader reader, Dwarf_Attribute *attribute)
{
	uint8_t address_size, offset_size;
	Dwarf_Half version;
	Dwarf_Word number;
	Dwarf_Die unit;
	uint64_t base = 0;

	if (dwarf_cu_info(attribute->cu, &version, NULL, &unit, NULL, NULL, &address_size, &offset_size) != 0 ||
	    version < FIRST_VERSION || dwarf_formudata(attribute, &number) != 0)
		return true;
	if (attribute->form == DW_FORM_loclistx) {
		if (!dw_number(&unit, DW_AT_loclists_base, &base) || !base)
			base = offset_size == sizeof(uint32_t) ? HEADER_SIZE_32 : HEADER_SIZE_64;
		reader_seek(&reader, base + number * offset_size);
		number = reader_uint(&reader, offset_size);
	}
	reader_seek(&reader, base + number);
	return entries_fit(reader, address_size);
}

static struct bytes section_of(Dwarf_Attribute *attribute)
{
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(attribute->cu));
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names) != 0)
		return (struct bytes){0};
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		bool has_bytes = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS;
		const char *name = has_bytes ? elf_strptr(elf, names, header.sh_name) : NULL;
		const Elf_Data *data = name && strstr(name, "debug_loclists") ? elf_getdata(section, NULL) : NULL;
		if (data && data->d_buf)
			return (struct bytes){data->d_buf, data->d_size};
	}
	return (struct bytes){0};
}

bool lists_expression_at(struct encoding encoding, Dwarf_Attribute *attribute, uint64_t address, Dwarf_Op **operations,
			 size_t *count)
{
	Dwarf_Block block;
	struct bytes section =
		attribute && dwarf_formblock(attribute, &block) != 0 ? section_of(attribute) : (struct bytes){0};

	return (!section.size || list_fits(reader_of(section, encoding), attribute)) &&
	       dwarf_getlocation_addr(attribute, address, operations, count, 1) > 0;
}
