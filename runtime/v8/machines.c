#include "runtime/v8/machines.h"

enum {
	X86_REX = 0x40,
	X86_REX_B = 1, /* adds 8 to the register of a push */
	X86_PUSH = 0x50,
	X86_RET = 0xc3,
	X86_LONGEST_RETURN = 8,
};

/* The length of the instruction if it adds a register to rsp, else 0. */
static size_t x86_64_drop_length(const uint8_t *code)
{
	static const struct {
		uint8_t bytes[3], masks[3], length;
	} forms[] = {
		{{0x48, 0x8d, 0x24}, {0xfd, 0xff, 0xff}, 4}, /* lea rsp, [rsp + 8 * register] */
		{{0x48, 0x8d, 0x64}, {0xfd, 0xff, 0xff}, 5}, /* the same with a displacement */
		{{0x48, 0x03, 0xe0}, {0xfe, 0xff, 0xf8}, 3}, /* add rsp, register */
	};

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		bool fits = true;
		for (size_t j = 0; j < sizeof forms[i].bytes; j++)
			fits &= (code[j] & forms[i].masks[j]) == forms[i].bytes[j];
		if (fits)
			return forms[i].length;
	}
	return 0;
}

/* To drop its arguments, a function pops its return address, moves rsp, pushes the address again, and returns. */
static bool x86_64_returns_through(struct process *process, uint64_t pc, unsigned *number)
{
	static const uint8_t dwarf_numbers[8] = {0, 2, 1, 3, 7, 6, 4, 5};
	uint8_t code[X86_LONGEST_RETURN] = {0};

	memory_read_some(process, pc, code, sizeof code);
	const uint8_t *push = code + x86_64_drop_length(code);
	bool is_high = push[0] == (X86_REX | X86_REX_B);
	unsigned low = (unsigned)push[is_high] - X86_PUSH;
	if (low >= COUNT_OF(dwarf_numbers) || push[is_high + 1] != X86_RET)
		return false;
	*number = is_high ? 8 + low : dwarf_numbers[low];
	return true;
}

static bool aarch64_returns_through(struct process *process, uint64_t pc, unsigned *number)
{
	(void)pc;
	*number = process->machine->return_column;
	return true;
}

static const struct v8_machine machines[] = {
	{EM_X86_64, 6, 12, 9, x86_64_returns_through},
	{EM_AARCH64, 29, 20, 19, aarch64_returns_through},
};

const struct v8_machine *v8_machine_of(const struct process *process)
{
	for (size_t i = 0; i < COUNT_OF(machines); i++)
		if (machines[i].elf_machine == process->header.machine && process->encoding.word == 8 &&
		    !process->encoding.big_endian)
			return &machines[i];
	return NULL;
}
