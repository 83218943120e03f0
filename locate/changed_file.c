#include "locate/changed_file.h"

#include "elf/image.h"

/* The dynamic linker makes each entry of .init_array an address in the process before any of the library's code runs.
 */
static bool lost_relocations(struct process *process, const struct module *module)
{
	uint64_t array = module->image ? image_dynamic(module->image, DT_INIT_ARRAY) : 0;
	uint8_t word[sizeof(uint64_t)];
	size_t size = process->encoding.word;

	if (!array || !image_dynamic(module->image, DT_INIT_ARRAYSZ) || module->status != MODULE_FOUND ||
	    memory_peek(process, module->bias + array, word, size) != size)
		return false;
	return !mapping_at(process, decode_uint(word, size, process->encoding.big_endian)) &&
	       bytes_equal((struct bytes){word, size}, bytes_slice(image_at(module->image, array), 0, size));
}

const char *changed_file_warning(struct process *process, const struct module *module)
{
	if (module->emptied)
		return arena_printf(process->arena,
				    "%s was cut to nothing while it was loaded, so the core cannot tell its build",
				    module->path);
	/* The kernel lets nobody write to a running program. */
	if (module == process->executable || !module->path || module->file_offset || !lost_relocations(process, module))
		return NULL;
	return arena_printf(process->arena,
			    "%s was rewritten while it was loaded (by cp?): its relocations are undone, and its names "
			    "are those of the new file",
			    module->path);
}
