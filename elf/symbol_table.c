#include "elf/symbol_table.h"

/* The dynamic section gives no size for its symbols, but either hash table implies one. */
static uint64_t count_dynamic_symbols(const struct image *image)
{
	struct encoding encoding = image->header.encoding;
	struct reader hash = reader_of(image_dynamic_table(image, DT_GNU_HASH), encoding);

	if (!hash.bytes.size) {
		hash = reader_at(image_dynamic_table(image, DT_HASH), 4, encoding);
		return reader_u32(&hash);
	}
	uint32_t buckets = reader_u32(&hash), first_hashed = reader_u32(&hash);
	uint64_t filter_words = reader_u32(&hash), last = 0;
	reader_skip(&hash, 4 + filter_words * encoding.word);
	for (uint32_t i = 0; i < buckets && !hash.failed; i++)
		last = max_u64(last, reader_u32(&hash));
	if (last < first_hashed)
		return first_hashed;
	/* The last chain ends at an odd hash. */
	reader_skip(&hash, (last - first_hashed) * 4);
	while (!(reader_u32(&hash) & 1) && !hash.failed)
		last++;
	return hash.failed ? 0 : last + 1;
}

struct symbol_table symbol_table_of(const struct image *image, uint32_t type)
{
	struct symbol_table table = {.image = image};

	if (!image)
		return table;
	size_t entry_size = symbol_table_entry_size(image);
	struct section *section = type == SHT_DYNSYM ? image->dynsym : image->symtab;
	if (section) {
		table.entries = image_contents(image, section);
		table.names = image_contents(image, &image->sections.at[section->link]);
	}
	if (!table.entries.size && type == SHT_DYNSYM) {
		table.entries = bytes_slice(image_dynamic_table(image, DT_SYMTAB), 0,
					    count_dynamic_symbols(image) * entry_size);
		table.names = bytes_slice(image_dynamic_table(image, DT_STRTAB), 0, image_dynamic(image, DT_STRSZ));
	}
	table.count = table.entries.size / entry_size;
	return table;
}

bool symbol_table_find(const struct symbol_table *table, struct bytes hash_table, const char *name,
		       struct symbol *symbol)
{
	struct encoding encoding = table->image->header.encoding;
	struct reader reader = reader_of(hash_table, encoding);
	uint32_t buckets = reader_u32(&reader), first_hashed = reader_u32(&reader), hash = 5381;
	uint64_t buckets_at = 16 + (uint64_t)reader_u32(&reader) * encoding.word;

	if (!buckets)
		return false;
	for (const char *next = name; *next; next++)
		hash = hash * 33 + (unsigned char)*next;
	reader_seek(&reader, buckets_at + (uint64_t)(hash % buckets) * 4);
	uint64_t index = reader_u32(&reader);
	if (!index || index < first_hashed)
		return false;
	reader_seek(&reader, buckets_at + (buckets + index - first_hashed) * 4);
	/* A chain ends at an odd hash. */
	for (uint32_t chained = 0; !(chained & 1) && index < table->count && !reader.failed; index++) {
		chained = reader_u32(&reader);
		if ((chained ^ hash) > 1)
			continue;
		*symbol = symbol_table_entry(table, (size_t)index);
		if (symbol->section != SHN_UNDEF && strcmp(symbol_table_name(table, symbol), name) == 0)
			return true;
	}
	return false;
}
