#include "symbolize/plt.h"

#include "elf/symbol_table.h"

/* The index of the symbol that the section relocates the slot with, or 0. Linkers put the relocations without a symbol
 * first, and a browser has a million, so sections and entries are searched from the last. */
static uint64_t symbol_of_slot(const struct image *image, const struct section *section, uint64_t slot)
{
	struct reader reader = reader_of(section->stored, image->header.encoding);
	size_t entry_size = (size_t)reader.encoding.word * (section->type == SHT_RELA ? 3 : 2);

	for (size_t index = section->stored.size / entry_size; index-- > 0;) {
		reader_seek(&reader, index * entry_size);
		if (reader_word(&reader) != slot)
			continue;
		uint64_t info = reader_word(&reader);
		return reader.encoding.word == 8 ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
	}
	return 0;
}

static uint64_t slot_at(const struct machine *machine, const struct image *image, uint64_t address)
{
	vec_each (section, &image->sections)
		if (address - section->address < section->stored.size && strncmp(section->name, ".plt", 4) == 0)
			return machine->plt_slot(image, section, address);
	return 0;
}

const char *plt_name(struct process *process, struct module *module, uint64_t address)
{
	const struct image *image = module_image(process, module);
	uint64_t slot = image && process->machine && process->machine->plt_slot
				? slot_at(process->machine, image, address - module->bias)
				: 0;

	if (!slot)
		return NULL;
	struct symbol_table table = symbol_table_of(image, SHT_DYNSYM);
	for (size_t i = image->sections.count; i-- > 0;) {
		const struct section *section = &image->sections.at[i];
		uint64_t index = section->type == SHT_RELA || section->type == SHT_REL
					 ? symbol_of_slot(image, section, slot)
					 : 0;
		if (index && index < table.count) {
			struct symbol symbol = symbol_table_entry(&table, (size_t)index);
			return arena_printf(process->arena, "%s@plt", symbol_table_name(&table, &symbol));
		}
	}
	return NULL;
}
