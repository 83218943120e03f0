#include "arch/analysis/analyzer.h"

#include "elf/image.h"
#include "process/module.h"

static void free_scratch(void *scratch)
{
	arena_free(scratch);
}

void analyzer_init(struct analyzer *analyzer, struct process *process)
{
	const struct machine *machine = process->machine;

	*analyzer = (struct analyzer){
		.process = process,
		.machine = machine,
		.decoder = arch_of(process)->decoder,
		.link = (unsigned)min_u64(machine->return_column, DECODER_LINK),
	};
	analyzer->preserved =
		(uint32_t)machine->preserved.bits[0] & ~register_bit(machine->sp) & ~register_bit(analyzer->link);
	arena_defer(process->arena, free_scratch, &analyzer->scratch);
}

void analyzer_begin(struct analyzer *analyzer, uint64_t budget)
{
	arena_free(&analyzer->scratch);
	analyzer->scratch.escape = analyzer->process->arena->escape;
	analyzer->budget = budget;
}

uint32_t analyzer_flags_at(struct process *process, uint64_t address)
{
	const struct decoder *decoder = arch_of(process)->decoder;
	struct module *module = decoder && decoder->needs_flags ? module_at(process, address) : NULL;
	const struct image *image = module ? module_image(process, module) : NULL;

	return image ? image->header.flags : module ? module->header.flags : 0;
}

static struct bytes read_code(struct analyzer *analyzer, uint64_t address, uint8_t buffer[MAX_INSTRUCTION_SIZE])
{
	struct code_window *window = &analyzer->window;

	if (address - window->start >= window->size ||
	    window->size - (address - window->start) < MAX_INSTRUCTION_SIZE) {
		window->start = address;
		window->size = memory_read_some(
			analyzer->process, address, window->bytes,
			(size_t)min_u64(sizeof window->bytes, MEMORY_PAGE_SIZE - address % MEMORY_PAGE_SIZE));
	}
	if (window->size >= MAX_INSTRUCTION_SIZE)
		return (struct bytes){window->bytes + (address - window->start), MAX_INSTRUCTION_SIZE};
	return (struct bytes){buffer, memory_read_some(analyzer->process, address, buffer, MAX_INSTRUCTION_SIZE)};
}

static bool decode(struct analyzer *analyzer, bool skim, uint64_t address, bool alternate_mode,
		   struct instruction *instruction)
{
	uint8_t bytes[MAX_INSTRUCTION_SIZE];

	if (address & (analyzer_alignment(analyzer, alternate_mode) - 1) || !analyzer_spend(analyzer))
		return false;
	struct encoded code = {
		.bytes = read_code(analyzer, address, bytes),
		.skim = skim,
		.address = address,
		.alternate_mode = alternate_mode,
		.machine = analyzer->machine,
		.elf_flags = analyzer->decoder->needs_flags ? analyzer_flags_at(analyzer->process, address) : 0,
	};
	memset(instruction, 0, offsetof(struct instruction, effects));
	if (!analyzer->decoder->decode(&code, instruction))
		return false;
	instruction->target &= word_mask(analyzer->process->encoding);
	return true;
}

bool analyzer_decode(struct analyzer *analyzer, uint64_t address, bool alternate_mode, struct instruction *instruction)
{
	return decode(analyzer, false, address, alternate_mode, instruction);
}

bool analyzer_skim(struct analyzer *analyzer, uint64_t address, bool alternate_mode, struct instruction *instruction)
{
	return decode(analyzer, true, address, alternate_mode, instruction);
}
