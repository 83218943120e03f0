#include "locate/loaded_image.h"

#include "locate/search.h"

enum {
	MAX_VDSO_SIZE = 1 << 20,
	LIMIT_REBUILT_SIZE = 1 << 30, /* of all images together; corewalk(1) states it */
	MAX_PADDING = 16 << 20,       /* what a file may have beyond its segments' bytes */
};

static bool has_code_dumped(struct process *process, const struct module *module)
{
	bool any = false;
	uint8_t byte;

	vec_each (segment, &module->segments) {
		if (segment->type != PT_LOAD || !(segment->flags & PF_X) || !segment->file_size)
			continue;
		if (!memory_read_dumped(process, module->bias + segment->address + segment->file_size - 1, &byte, 1))
			return false;
		any = true;
	}
	return any;
}

/* The size of the file as far as it was loaded, or 0 if the core cannot hold that much. */
static size_t size_to_rebuild(struct process *process, const struct module *module)
{
	uint64_t *spent = &search_state(process)->rebuilt_size, size = sizeof(Elf64_Ehdr);
	uint64_t room = min_u64(process->source->size + MAX_PADDING, LIMIT_REBUILT_SIZE) - *spent;

	vec_each (segment, &module->segments)
		if (segment->type == PT_LOAD)
			size = max_u64(size,
				       min_u64(segment->offset, room + 1) + min_u64(segment->file_size, room + 1));
	if (size > room)
		return 0;
	*spent += size;
	return (size_t)size;
}

/* The section headers were never loaded. */
static void forget_sections(uint8_t *header, struct encoding encoding)
{
	bool wide = encoding.word == 8;

	memset(header + (wide ? offsetof(Elf64_Ehdr, e_shoff) : offsetof(Elf32_Ehdr, e_shoff)), 0, encoding.word);
	memset(header + (wide ? offsetof(Elf64_Ehdr, e_shnum) : offsetof(Elf32_Ehdr, e_shnum)), 0,
	       2 * sizeof(Elf32_Half));
}

struct image *loaded_image_rebuild(struct process *process, const struct module *module)
{
	size_t size = has_code_dumped(process, module) ? size_to_rebuild(process, module) : 0;

	if (!size)
		return NULL;
	uint8_t *file = arena_array(process->arena, size, uint8_t);
	struct segments held = module->segments;
	held.at = arena_copy(process->arena, held.at, held.count * sizeof *held.at);
	vec_each (segment, &held)
		if (segment->type == PT_LOAD)
			segment->file_size = memory_read_dumped(process, module->bias + segment->address,
								file + segment->offset, (size_t)segment->file_size);
	/* Other segments lie within those. */
	vec_each (segment, &held) {
		uint64_t left = 0;
		vec_each (load, &held)
			if (load->type == PT_LOAD && segment->offset - load->offset < load->file_size)
				left = max_u64(left, load->file_size - (segment->offset - load->offset));
		segment->file_size = min_u64(segment->file_size, left);
	}
	forget_sections(file, module->header.encoding);

	struct image *image = image_from_bytes(process->arena, (struct bytes){file, size}, module->name);
	if (image) {
		image->segments = held;
		image->dynamic_bias = module->bias;
	}
	return image;
}

struct image *loaded_image_of_vdso(struct process *process, const struct module *module)
{
	struct bytes bytes = memory_load(process, module->start, min_u64(module->end - module->start, MAX_VDSO_SIZE));

	return image_from_bytes(process->arena, bytes, module->name);
}
