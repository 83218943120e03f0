#include "arch/access.h"

#include "arch/code_order.h"

static bool is(struct memory_access *access, unsigned base, int64_t offset, unsigned size)
{
	*access = (struct memory_access){(uint8_t)base, DECODER_ZERO, 1, (uint8_t)size, offset};
	return size;
}

static bool of_aarch64(uint32_t word, struct memory_access *access)
{
	bool is_vector = bit_field(word, 26, 26);
	unsigned base = bit_field(word, 9, 5), size = is_vector && bit_field(word, 23, 23) ? 16 : 1u << (word >> 30);

	if ((word & 0x3b000000) == 0x39000000) /* an unsigned offset */
		return is(access, base, bit_field(word, 21, 10) * (int64_t)size, size);
	if ((word & 0x3b200000) == 0x38000000) /* a signed one, which may apply only afterwards */
		return is(access, base, bit_field(word, 11, 10) == 1 ? 0 : signed_field(word, 20, 12), size);
	if ((word & 0x3a000000) == 0x28000000) { /* a pair */
		size = 4u << (is_vector ? word >> 30 : word >> 31);
		return is(access, base, bit_field(word, 24, 23) == 1 ? 0 : signed_field(word, 21, 15) * (int64_t)size,
			  2 * size);
	}
	/* A register's offset, which must be of 64 bits. */
	if ((word & 0x3b206c00) != 0x38206800 || bit_field(word, 20, 16) == 31)
		return false;
	is(access, base, 0, size);
	access->index = (uint8_t)bit_field(word, 20, 16);
	access->scale = (uint8_t)(bit_field(word, 12, 12) ? size : 1);
	return true;
}

static bool of_arm(uint32_t word, struct memory_access *access)
{
	int64_t offset = bit_field(word, 24, 24) ? bit_field(word, 11, 0) : 0;

	return bit_field(word, 27, 25) == 2 && word >> 28 != 15 && bit_field(word, 19, 16) != 15 &&
	       is(access, bit_field(word, 19, 16), bit_field(word, 23, 23) ? offset : -offset,
		  bit_field(word, 22, 22) ? 1 : 4);
}

static bool of_thumb(uint32_t first, uint32_t second, struct memory_access *access)
{
	unsigned group = first >> 12, size = group == 6 ? 4 : group == 7 ? 1 : group == 8 ? 2 : 0;

	if (size)
		return is(access, bit_field(first, 5, 3), bit_field(first, 10, 6) * (int64_t)size, size);
	if (group == 9)
		return is(access, 13, bit_field(first, 7, 0) * 4ll, 4);
	return (first & 0xfe80) == 0xf880 && bit_field(first, 3, 0) != 15 &&
	       is(access, bit_field(first, 3, 0), bit_field(second, 11, 0), 1u << bit_field(first, 6, 5));
}

static bool of_loongarch(uint32_t word, struct memory_access *access)
{
	/* By the opcodes from that of ld.b on. */
	static const uint8_t sizes[16] = {1, 2, 4, 8, 1, 2, 4, 8, 1, 2, 4, 0, 4, 4, 8, 8};
	unsigned base = bit_field(word, 9, 5) ?: DECODER_ZERO;

	if (word >> 26 == 0x09) /* ldptr and stptr */
		return is(access, base, signed_field(word, 23, 10) * 4ll, bit_field(word, 25, 25) ? 8 : 4);
	return word >> 26 == 0x0a && is(access, base, signed_field(word, 21, 10), sizes[bit_field(word, 25, 22)]);
}

static bool of_mips(uint32_t word, struct memory_access *access)
{
	/* By the opcodes from 32 on. */
	static const uint8_t sizes[32] = {1, 2, 0, 4, 1, 2, 0, 4, 1, 2, 0, 4, 0, 0, 0, 0,
					  0, 4, 0, 0, 0, 8, 0, 8, 0, 4, 0, 0, 0, 8, 0, 8};

	return word >> 31 && is(access, bit_field(word, 25, 21) ?: DECODER_ZERO, signed_field(word, 15, 0),
				sizes[bit_field(word, 30, 26)]);
}

static bool of_ppc(uint32_t word, struct memory_access *access)
{
	/* By pairs of opcodes from 32 on, of which the second updates the base. */
	static const uint8_t sizes[] = {4, 1, 4, 1, 2, 2, 2, 0, 4, 8, 4, 8};
	unsigned opcode = word >> 26, base = bit_field(word, 20, 16) ?: DECODER_ZERO;

	if (opcode == 58 || opcode == 62)
		return is(access, base, signed_field(word, 15, 2) * 4ll, word & 2 ? (opcode == 58 ? 4 : 16) : 8);
	return (opcode - 32) / 2 < sizeof sizes &&
	       is(access, base, signed_field(word, 15, 0), sizes[(opcode - 32) / 2]);
}

static bool of_riscv(uint32_t word, struct memory_access *access)
{
	unsigned function = bit_field(word, 15, 13), size = 1u << bit_field(word, 13, 12);
	bool is_word = function % 4 == 2;

	if ((word & 0x7b) == 0x03)
		return is(access, bit_field(word, 19, 15), signed_field(word, 31, 20), size);
	if ((word & 0x7b) == 0x23)
		return is(access, bit_field(word, 19, 15), signed_field(word, 31, 25) * 32ll + bit_field(word, 11, 7),
			  size);
	if (word % 2 || function % 4 == 0)
		return false;
	if (word % 4 == 2) /* of the compressed ones that count from sp, the load of 64 bits */
		return function == 3 &&
		       is(access, 2,
			  bit_field(word, 12, 12) << 5 | bit_field(word, 6, 5) << 3 | bit_field(word, 4, 2) << 6, 8);
	unsigned rest = is_word ? bit_field(word, 6, 6) << 2 | bit_field(word, 5, 5) << 6 : bit_field(word, 6, 5) << 6;
	return is(access, 8 + bit_field(word, 9, 7), bit_field(word, 12, 10) << 3 | rest, is_word ? 4 : 8);
}

static bool of_s390(uint32_t word, uint32_t rest, struct memory_access *access)
{
	/* The long forms have 0xe3 before their opcode. */
	static const struct {
		uint16_t opcode;
		uint8_t size;
	} forms[] = {{0x40, 2},   {0x42, 1},   {0x43, 1},   {0x48, 2},   {0x50, 4},   {0x58, 4},   {0x5a, 4},
		     {0x60, 8},   {0x68, 8},   {0xe302, 8}, {0xe304, 8}, {0xe308, 8}, {0xe314, 4}, {0xe316, 4},
		     {0xe324, 8}, {0xe350, 4}, {0xe358, 4}, {0xe390, 1}, {0xe391, 2}, {0xe394, 1}, {0xe395, 2}};
	bool is_long = word >> 24 == 0xe3;
	unsigned opcode = is_long ? 0xe300 | (rest & 0xff) : word >> 24;
	unsigned index = bit_field(word, 19, 16), base = bit_field(word, 15, 12);

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		if (forms[i].opcode != opcode)
			continue;
		is(access, base ?: index ?: DECODER_ZERO,
		   bit_field(word, 11, 0) + (is_long ? signed_field(rest, 15, 8) * 4096ll : 0), forms[i].size);
		access->index = (uint8_t)(base && index ? index : DECODER_ZERO);
		return true;
	}
	return false;
}

bool access_decode(const struct decoder *decoder, const struct encoded *code, struct memory_access *access)
{
	static const struct registers unknown;
	struct instruction_details details = {0};
	uint8_t bytes[6] = {0};
	bool big_endian = code_order_is_big(code->machine, code->elf_flags);

	memcpy(bytes, code->bytes.data, (size_t)min_u64(code->bytes.size, sizeof bytes));
	uint32_t word = (uint32_t)decode_uint(bytes, sizeof word, big_endian);
	switch (code->machine->elf_machine) {
	case EM_AARCH64:
		return of_aarch64(word, access);
	case EM_ARM:
		if (!code->alternate_mode)
			return of_arm(word, access);
		return of_thumb((uint32_t)decode_uint(bytes, 2, big_endian),
				(uint32_t)decode_uint(bytes + 2, 2, big_endian), access);
	case EM_LOONGARCH:
		return of_loongarch(word, access);
	case EM_MIPS:
		return !code->alternate_mode && of_mips(word, access);
	case EM_PPC:
	case EM_PPC64:
		return of_ppc(word, access);
	case EM_RISCV:
		return of_riscv(word, access);
	case EM_S390:
		return of_s390(word, (uint32_t)decode_uint(bytes + sizeof word, 2, true), access);
	default:
		if (!decoder->describe || !decoder->describe(code, &unknown, &details))
			return false;
		*access = details.access;
		return access->size;
	}
}
