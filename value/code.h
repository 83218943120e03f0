/* The instructions around a frame, for what DWARF alone does not tell about values. */
#pragma once

#include "arch/analysis/analyzer.h"

/* `buffer` holds the bytes of the result. */
static inline struct encoded code_encoded_at(struct process *process, uint64_t address, bool alternate_mode,
					     uint8_t buffer[MAX_INSTRUCTION_SIZE])
{
	return (struct encoded){{buffer, memory_read_some(process, address, buffer, MAX_INSTRUCTION_SIZE)},
				address,
				alternate_mode,
				process->machine,
				analyzer_flags_at(process, address),
				false};
}

static inline bool code_instruction_at(struct process *process, uint64_t address, bool alternate_mode,
				       struct instruction *instruction)
{
	const struct decoder *decoder = arch_of(process)->decoder;
	uint8_t buffer[MAX_INSTRUCTION_SIZE];
	struct encoded code = code_encoded_at(process, address, alternate_mode, buffer);

	*instruction = (struct instruction){0};
	return decoder && decoder->decode(&code, instruction);
}

/* A bit for each register that the instruction writes. */
static inline uint64_t code_written(const struct instruction *instruction)
{
	uint64_t written = instruction->clobbers;

	for (const struct effect *effect = instruction->effects;
	     effect < instruction->effects + instruction->effect_count; effect++)
		if (effect->kind != EFFECT_STORE)
			written |= effect->kind == EFFECT_LOAD ? effect->mask : register_bit(effect->to);
	return written;
}
