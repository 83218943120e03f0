#include "runtime/jit/relocate.h"

#include "elf/symbol_table.h"
#include "runtime/jit/machines.h"

/* `place` lies in the image's own copy of the object. */
static void store(const struct image *image, struct bytes place, uint64_t value)
{
	encode_uint((uint8_t *)place.data, place.size, image->header.encoding.big_endian, value);
}

static void place_symbols(const struct image *image, const struct symbol_table *symbols)
{
	bool wide = image->header.encoding.word == 8;
	size_t entry_size = wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
	size_t value_at = wide ? offsetof(Elf64_Sym, st_value) : offsetof(Elf32_Sym, st_value);

	for (size_t i = 0; i < symbols->count; i++) {
		struct symbol symbol = symbol_table_entry(symbols, i);
		if (symbol.section < image->sections.count && image->sections.at[symbol.section].flags & SHF_ALLOC)
			store(image,
			      bytes_slice(symbols->entries, i * entry_size + value_at, image->header.encoding.word),
			      symbol.start + image->sections.at[symbol.section].address);
	}
}

static void apply(const struct image *image, const struct symbol_table *symbols, const struct section *relocations,
		  const struct section *target)
{
	struct reader reader = reader_of(relocations->stored, image->header.encoding);
	bool wide = reader.encoding.word == 8;

	while (reader_left(&reader)) {
		uint64_t offset = reader_word(&reader), info = reader_word(&reader);
		uint64_t value = relocations->type == SHT_RELA ? reader_word(&reader) : 0;
		uint64_t symbol = wide ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
		const struct relocation_kind *kind =
			jit_relocation_kind(image->header.machine, wide ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info));
		if (reader.failed || !kind || symbol >= symbols->count)
			continue;
		struct bytes place = bytes_slice(target->stored, offset, kind->size);
		if (relocations->type == SHT_REL)
			value = decode_uint(place.data, place.size, reader.encoding.big_endian);
		value += symbol_table_entry(symbols, (size_t)symbol).start;
		store(image, place, kind->is_distance ? value - target->address - offset : value);
	}
}

void relocate_object(struct image *image)
{
	struct symbol_table symbols = symbol_table_of(image, SHT_SYMTAB);
	size_t left = image->file.size; /* tables that overlap must not multiply the work */

	place_symbols(image, &symbols);
	vec_each (section, &image->sections) {
		if ((section->type != SHT_RELA && section->type != SHT_REL) || section->info >= image->sections.count ||
		    section->stored.size > left)
			continue;
		left -= section->stored.size;
		const struct section *target = &image->sections.at[section->info];
		if (!(target->flags & SHF_COMPRESSED) && (strncmp(target->name, ".debug_", strlen(".debug_")) == 0 ||
							  strcmp(target->name, ".eh_frame") == 0))
			apply(image, &symbols, section, target);
	}
}
