/* A core whose only memory is some bytes, for the parsers that follow pointers. */
#pragma once

#include "test/support/fake_core.h"

/* Low, so that a pointer has few bytes that matter. */
#define FAKE_MEMORY_AT 0x1000

/* The bytes are mapped at FAKE_MEMORY_AT, to read, write and run. */
static inline struct process *fake_memory_open(struct arena *arena, uint16_t elf_machine, struct encoding encoding,
					       struct bytes bytes)
{
	struct fake_core *fake = fake_core_new(arena, elf_machine, encoding);

	fake_core_thread(fake, 1, 0, &(struct registers){0});
	blob_add(fake_core_map(fake, FAKE_MEMORY_AT, bytes.size, PF_R | PF_W | PF_X), bytes.data, bytes.size);
	return fake_core_open(fake);
}

/* The same for a fuzzer's input, whose size chooses among architectures of each word size and byte order. */
static inline struct process *fake_memory_of_input(struct arena *arena, struct bytes input)
{
	static const struct {
		uint16_t elf_machine;
		struct encoding encoding;
	} targets[] = {{EM_X86_64, {false, 8}}, {EM_AARCH64, {false, 8}}, {EM_386, {false, 4}}, {EM_S390, {true, 8}}};
	size_t choice = input.size % COUNT_OF(targets);

	return fake_memory_open(arena, targets[choice].elf_machine, targets[choice].encoding, input);
}
