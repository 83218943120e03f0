/* Skimming x86 code from remembered shapes gives what decoding it does. */
#include "arch/arch.h"
#include "arch/decoder.h"
#include "test/support/check.h"

enum {
	ROUNDS = 200000,
	ADDRESS = 0x400000,
};

extern const struct arch arch_i386, arch_x86_64;

static void compare(const struct arch *arch, const uint8_t bytes[MAX_INSTRUCTION_SIZE])
{
	struct encoded code = {{bytes, MAX_INSTRUCTION_SIZE}, ADDRESS, .machine = &arch->machine};
	struct instruction decoded = {0}, skimmed = {0};
	bool valid = arch->decoder->decode(&code, &decoded);

	code.skim = true;
	CHECK_EQUAL(arch->decoder->decode(&code, &skimmed), valid);
	CHECK_EQUAL(skimmed.size, decoded.size);
	CHECK_EQUAL(skimmed.flow, decoded.flow);
	CHECK_EQUAL(skimmed.conditional, decoded.conditional);
	CHECK_EQUAL(skimmed.indirect, decoded.indirect);
	CHECK_EQUAL(skimmed.padding, decoded.padding);
	CHECK_EQUAL(skimmed.pops, decoded.pops);
	CHECK_EQUAL(skimmed.target, decoded.target);
	CHECK_EQUAL(skimmed.slot, decoded.slot);
}

/* Few different bytes, so that each start comes again with other numbers, and zeros are common. */
static void fill(uint8_t bytes[MAX_INSTRUCTION_SIZE], uint64_t *seed)
{
	static const uint8_t usual[] = {0,    0,    0,    0,    0,    0,    0x0f, 0x15, 0x24, 0x25, 0x48,
					0x66, 0x74, 0x76, 0x84, 0x8b, 0x8d, 0xc2, 0xe8, 0xe9, 0xff, 0xd5};
	static const uint8_t retpoline[] = {0xf3, 0x90, 0x0f, 0xae, 0xe8};

	for (size_t i = 0; i < MAX_INSTRUCTION_SIZE; i++) {
		uint64_t random = check_random(seed);
		bytes[i] = random % 8 ? usual[random / 8 % sizeof usual] : (uint8_t)(random >> 8);
	}
	if (check_random(seed) % 8 == 0)
		memcpy(bytes + 5, retpoline, sizeof retpoline);
}

TEST(a_skimmed_instruction_is_as_the_decoded_one_in_both_modes)
{
	const struct arch *const arches[] = {&arch_x86_64, &arch_i386};
	uint8_t bytes[MAX_INSTRUCTION_SIZE];
	uint64_t seed = 1;

	for (unsigned i = 0; i < ROUNDS && arch_x86_64.decoder; i++) {
		fill(bytes, &seed);
		compare(arches[i % COUNT_OF(arches)], bytes);
	}
}

TEST(a_jump_through_address_zero_does_not_hide_the_slots_of_others)
{
	uint8_t bytes[MAX_INSTRUCTION_SIZE] = {0xff, 0x25}; /* jmp *DISTANCE(%rip) */
	const int64_t distances[] = {-(ADDRESS + 6), 0x2000};

	for (size_t i = 0; i < COUNT_OF(distances) && arch_x86_64.decoder; i++) {
		encode_uint(bytes + 2, sizeof(uint32_t), false, (uint64_t)distances[i]);
		compare(&arch_x86_64, bytes);
	}
}
