#include "arch/idioms.h"

#include "process/memory.h"

enum {
	CHECK_IMMEDIATE = 0x55, /* the high byte of the immediate of a brk that stands for a check */
	PAGE_BITS = 12,
};

/* Instructions are little-endian, whatever the data is. */
static struct trap trap_at(struct process *process, uint64_t pc)
{
	uint8_t code[4];

	if (memory_read(process, pc, code, sizeof code) != MEMORY_PRESENT)
		return (struct trap){0};
	uint64_t word = decode_uint(code, sizeof code, false);
	if ((word & 0xffe0001f) == 0xd4200000 && bit_field(word, 20, 13) == CHECK_IMMEDIATE)
		return (struct trap){TRAP_CHECK, bit_field(word, 12, 5)};
	/* autiasp and autibsp; retaa and retab */
	if ((word & ~0x40u) == 0xd50323bf || (word & ~0x400u) == 0xd65f0bff)
		return (struct trap){.kind = TRAP_RETURN_SIGNED};
	/* autia to autdzb; braa, blraa and their kin */
	if ((word & 0xffffd000) == 0xdac11000 || (word & 0xfedff800) == 0xd61f0800)
		return (struct trap){.kind = TRAP_POINTER_SIGNED};
	return (struct trap){0};
}

/* adr and adrp */
static bool loads_address(const struct encoded *code, unsigned *number, uint64_t *address)
{
	uint64_t word = code->bytes.size >= 4 ? decode_uint(code->bytes.data, 4, false) : 0;
	uint64_t distance = (uint64_t)(int64_t)signed_field(word, 23, 5) << 2 | bit_field(word, 30, 29);

	*number = bit_field(word, 4, 0);
	*address = word >> 31 ? ((code->address >> PAGE_BITS) + distance) << PAGE_BITS : code->address + distance;
	return bit_field(word, 28, 24) == 0x10 && *number != 31;
}

const struct idioms idioms_aarch64 = {.trap_at = trap_at, .loads_address = loads_address, .arguments = {0, 1, 2, 3}};
