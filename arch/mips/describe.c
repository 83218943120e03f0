/* Loads and stores, as a report shows them. */
#include "arch/mips/mips.h"

#include <stdio.h>

/* By opcode. Those of a store begin with an s, and those of the floating-point unit end with a 1. */
static const char *const mnemonics[64] = {
	[0x1a] = "ldl", "ldr", [0x20] = "lb", "lh",           "lwl",  "lw",           "lbu",
	"lhu",          "lwr", "lwu",         "sb",           "sh",   "swl",          "sw",
	"sdl",          "sdr", "swr",         [0x30] = "ll",  "lwc1", [0x34] = "lld", "ldc1",
	[0x37] = "ld",  "sc",  "swc1",        [0x3c] = "scd", "sdc1", [0x3f] = "sd",
};

static const char *register_name(const struct machine *machine, unsigned number)
{
	static const char names[32][5] = {"zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2",
					  "t3",   "t4", "t5", "t6", "t7", "s0", "s1", "s2", "s3", "s4", "s5",
					  "s6",   "s7", "t8", "t9", "k0", "k1", "gp", "sp", "s8", "ra"};
	static const char renamed[8][3] = {"a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3"};

	return machine->register_size == 8 && number > A3 && number < S0 ? renamed[number - A3 - 1] : names[number];
}

bool mips_describe(const struct encoded *code, const struct registers *registers, struct instruction_details *details)
{
	uint32_t word;

	if (registers->alternate_mode || !mips_faulting_word(code, &word) || !mnemonics[word >> 26])
		return false;
	const char *mnemonic = mnemonics[word >> 26];
	unsigned base = bit_field(word, 25, 21), data = bit_field(word, 20, 16);
	int32_t offset = signed_field(word, 15, 0);
	uint64_t value = 0;
	char float_name[8];

	snprintf(float_name, sizeof float_name, "$f%u", data);
	snprintf(details->text, sizeof details->text, "%s %s,%d(%s)", mnemonic,
		 strchr(mnemonic, '1') ? float_name : register_name(code->machine, data), (int)offset,
		 register_name(code->machine, base));
	details->writes = mnemonic[0] == 's';
	details->reads = !details->writes;
	details->address_known = !base || registers_get(registers, base, &value);
	details->address = (value + (uint64_t)(int64_t)offset) & word_mask(code->machine->encoding);
	details->null_base = details->address_known && !value;
	return true;
}
