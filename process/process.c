#include "process/process.h"

#include "process/link_map.h"
#include "process/loose_images.h"
#include "process/module_map.h"

void process_set_machine(struct process *process, const struct elf_header *header)
{
	process->header = *header;
	process->encoding = header->encoding;
	process->machine = process->find_machine ? process->find_machine(header) : NULL;
	process->code_mask = word_mask(process->encoding);
	if (process->machine)
		process->code_mask &= ~(uint64_t)process->machine->mode_bit;
}

static int compare_modules(const void *left, const void *right)
{
	return compare_u64((*(struct module *const *)left)->start, (*(struct module *const *)right)->start);
}

struct process *process_open(struct arena *arena, struct process_source *source, const struct process_options *options,
			     struct warnings *warnings, struct error *error)
{
	struct process *process = arena_new(arena, struct process);

	*process = (struct process){.arena = arena,
				    .warnings = warnings,
				    .source = source,
				    .locator = options->locator,
				    .find_machine = options->find_machine,
				    .memory.recording = options->record_pages};
	stacks_open(process);
	if (!source->describe(source, process, error))
		return NULL;
	if (process->machine && process->machine->foreign_code_bits)
		process->code_mask &= ~process->machine->foreign_code_bits(process);
	if (process->locator)
		process->locator->prepare(process);
	module_map_build(process);
	if (source->add_modules)
		source->add_modules(source, process);
	if (!process->lists_files)
		link_map_add_modules(process);
	loose_images_add(process);
	vec_sort(&process->modules, compare_modules);
	return process;
}
