/* The entries of one image's .symtab or .dynsym. */
#pragma once

#include "core/image.h"

struct symbol_table {
	const struct image *image;
	struct bytes entries, names;
	size_t count;
};

struct symbol {
	uint64_t start, size; /* without the module's bias */
	uint32_t name_offset;
	uint16_t section;
	uint8_t type, binding;
};

/* The table of type SHT_SYMTAB or SHT_DYNSYM, which is empty if there is none or the image is NULL.
 * The dynamic one is found without sections too. */
struct symbol_table symbol_table_of(const struct image *image, uint32_t type);

/* An entry as it is stored. The index must be below the table's count. */
static inline struct symbol symbol_table_entry(const struct symbol_table *table, size_t index)
{
	struct encoding encoding = table->image->header.encoding;
	size_t size = encoding.word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	struct reader reader = reader_of((struct bytes){table->entries.data + index * size, size}, encoding);
	struct symbol symbol = {.name_offset = reader_u32(&reader)};

	if (encoding.word == 4) {
		symbol.start = reader_u32(&reader);
		symbol.size = reader_u32(&reader);
	}
	uint8_t info = reader_u8(&reader);
	symbol.type = ELF64_ST_TYPE(info);
	symbol.binding = ELF64_ST_BIND(info);
	reader_u8(&reader); /* st_other */
	symbol.section = reader_u16(&reader);
	if (encoding.word == 8) {
		symbol.start = reader_u64(&reader);
		symbol.size = reader_u64(&reader);
	}
	return symbol;
}

/* The symbol's name; "" if it has none or a broken one. */
static inline const char *symbol_table_name(const struct symbol_table *table, const struct symbol *symbol)
{
	const char *name = bytes_string(table->names, symbol->name_offset);

	return name ? name : "";
}
