/* The entries of one image's .symtab or .dynsym. */
#pragma once

#include "elf/image.h"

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
	uint8_t other; /* st_other */
};

/* The table of type SHT_SYMTAB or SHT_DYNSYM, which is empty if there is none or the image is NULL.
 * The dynamic one is found without sections too. */
struct symbol_table symbol_table_of(const struct image *image, uint32_t type);

static inline size_t symbol_table_entry_size(const struct image *image)
{
	return image->header.encoding.word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

/* For a loop that knows the encoding. */
static inline __attribute__((always_inline)) struct symbol symbol_table_decode(const uint8_t *entries, size_t index,
									       struct encoding encoding)
{
#define FIELD(type, member) DECODE_MEMBER(entries + index * sizeof(type), type, member, encoding.big_endian)
#define ENTRY(type)                                                                                  \
	(struct symbol)                                                                              \
	{                                                                                            \
		FIELD(type, st_value), FIELD(type, st_size), (uint32_t)FIELD(type, st_name),         \
			(uint16_t)FIELD(type, st_shndx), ELF64_ST_TYPE(FIELD(type, st_info)),        \
			(uint8_t)ELF64_ST_BIND(FIELD(type, st_info)), (uint8_t)FIELD(type, st_other) \
	}
	return encoding.word == 8 ? ENTRY(Elf64_Sym) : ENTRY(Elf32_Sym);
#undef ENTRY
#undef FIELD
}

/* An entry as it is stored. The index must be below the table's count. */
static inline struct symbol symbol_table_entry(const struct symbol_table *table, size_t index)
{
	return symbol_table_decode(table->entries.data, index, table->image->header.encoding);
}

/* The symbol's name; "" if it has none or a broken one. */
static inline const char *symbol_table_name(const struct symbol_table *table, const struct symbol *symbol)
{
	const char *name = bytes_string(table->names, symbol->name_offset);

	return name ? name : "";
}

/* Of a dynamic table: the entry that defines the name, by the image's hash table. False if there is none.
 * `hash_table` is DT_GNU_HASH's. */
bool symbol_table_find(const struct symbol_table *table, struct bytes hash_table, const char *name,
		       struct symbol *symbol);
