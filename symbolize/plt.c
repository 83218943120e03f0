#include "symbolize/plt.h"

#include "elf/symbol_table.h"

/* The index of the symbol that the section relocates the slot with, or 0. */
static uint64_t symbol_of_slot(const struct image *image, const struct section *section, uint64_t slot)
{
	struct reader reader = reader_of(section->stored, image->header.encoding);

	while (reader_left(&reader)) {
		uint64_t offset = reader_word(&reader), info = reader_word(&reader);
		if (section->type == SHT_RELA)
			reader_word(&reader);
		if (offset == slot)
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
	vec_each (section, &image->sections) {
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
