#include "cfi/module_cfi.h"

#include "elf/image.h"

struct module_cfi {
	struct cfi_table *eh_frame, *debug_frame;
};

static bool read_image_word(const void *context, uint64_t address, uint64_t *value)
{
	const struct image *image = context;
	struct reader reader = reader_of(image_at(image, address), image->header.encoding);

	*value = reader_word(&reader);
	return !reader.failed;
}

static struct cfi_table *new_table(const struct image *image, uint64_t bias)
{
	struct cfi_table *table = arena_new(image->arena, struct cfi_table);
	const struct section *text = image_section(image, ".text");

	table->section = (struct cfi_section){
		.encoding = image->header.encoding,
		.text_base = text ? text->address : 0,
		.data_base = image_dynamic(image, DT_PLTGOT),
		.bias = bias,
		.read_word = read_image_word,
		.context = image,
	};
	return table;
}

struct cfi_table *cfi_eh_frame_of(const struct image *image, uint64_t bias)
{
	struct cfi_table *table = new_table(image, bias);
	const struct segment *header = elf_find_segment(image->segments, PT_GNU_EH_FRAME);
	const struct section *section = image_section(image, ".eh_frame");
	uint64_t address = 0;

	if (header)
		address = cfi_table_read_header(table, image_segment_bytes(image, header), header->address,
						image->header.encoding);
	if (section) {
		table->section.address = section->address;
		table->section.bytes = section->stored;
	} else if (address) {
		table->section.address = address;
		table->section.bytes = image_at(image, address);
	}
	return table;
}

struct cfi_table *cfi_debug_frame_of(const struct image *image, uint64_t bias)
{
	struct cfi_table *table = new_table(image, bias);

	table->section.is_debug_frame = true;
	table->section.bytes = image_contents(image, image_section(image, ".debug_frame"));
	return table;
}

static struct module_cfi *state_of(struct process *process, struct module *module)
{
	if (!module->cfi)
		module->cfi = arena_new(process->arena, struct module_cfi);
	return module->cfi;
}

struct cfi_table *cfi_module_eh_frame(struct process *process, struct module *module)
{
	struct module_cfi *cfi = state_of(process, module);

	if (!cfi->eh_frame) {
		const struct image *image = module_image(process, module);
		cfi->eh_frame =
			image ? cfi_eh_frame_of(image, module->bias) : arena_new(process->arena, struct cfi_table);
		cfi->eh_frame->section.has_windows = process->machine && process->machine->has_windows;
	}
	return cfi->eh_frame;
}

struct cfi_table *cfi_module_debug_frame(struct process *process, struct module *module)
{
	struct module_cfi *cfi = state_of(process, module);

	if (!cfi->debug_frame) {
		const struct image *image = module_image(process, module);
		if (!image || !image_section(image, ".debug_frame"))
			image = module_debug_image(process, module);
		cfi->debug_frame =
			image ? cfi_debug_frame_of(image, module->bias) : arena_new(process->arena, struct cfi_table);
		cfi->debug_frame->section.has_windows = process->machine && process->machine->has_windows;
	}
	return cfi->debug_frame;
}

bool cfi_module_find(struct process *process, struct module *module, uint64_t address, struct fde *fde)
{
	struct cfi_table *eh_frame = cfi_module_eh_frame(process, module);

	address -= module->bias;
	return cfi_table_find(process->arena, eh_frame, address, fde) ||
	       cfi_table_find(process->arena, cfi_module_debug_frame(process, module), address, fde);
}
