#include "arch/s390/fault.h"

#include "process/machine.h"

/* How the instruction with these opcode bytes, the first and the sixth, addresses storage. */
enum {
	BASED = 1,
	INDEXED = 2,
	LONG_DISPLACEMENT = 4,
	TWO_OPERANDS = 8
};

static unsigned storage_format(uint8_t opcode, uint8_t extension)
{
	switch (opcode) {
	case 0x40:
	case 0x42 ... 0x43:
	case 0x48 ... 0x4c:
	case 0x4e ... 0x7f:
	case 0xed:
		return BASED | INDEXED;
	case 0xe3: /* but for lay and prefetch */
		return extension == 0x71 || extension == 0x36 ? 0 : BASED | INDEXED | LONG_DISPLACEMENT;
	case 0xe7: /* vector loads and stores */
		return extension <= 0x0e ? BASED | INDEXED : extension == 0x36 || extension == 0x3e ? BASED : 0;
	case 0x90 ... 0x98:
	case 0xba ... 0xbf:
	case 0xe5:
		return BASED;
	case 0xeb: /* lmg, stmg, csg, those with an immediate, and the interlocked ones; the others shift or branch */
		return extension == 0x04 || extension == 0x24 || extension == 0x30 ||
				       (extension >= 0x51 && extension <= 0x7e) ||
				       (extension >= 0xe4 && extension <= 0xfa)
			       ? BASED | LONG_DISPLACEMENT
			       : 0;
	case 0xd1 ... 0xd7:
		return BASED | TWO_OPERANDS;
	default:
		return 0;
	}
}

static bool is_among(uint8_t value, const char *list)
{
	return value && strchr(list, value);
}

/* Whether an instruction with a storage format writes its first operand there. */
static bool is_store(const uint8_t code[6])
{
	switch (code[0]) {
	case 0xe3:
		return is_among(code[5], "\x24\x2f\x3e\x3f\x50\x70\x72");
	case 0xe5:
		return is_among(code[1], "\x44\x48\x4c");
	case 0xe7:
		return is_among(code[5], "\x08\x09\x0a\x0b\x0e\x3e");
	case 0xeb:
		return code[5] >= 0xe4 || is_among(code[5], "\x24\x30\x52\x54\x56\x57\x6a\x6e\x7a\x7e");
	case 0xed:
		return is_among(code[5], "\x66\x67");
	default:
		return is_among(code[0], "\x40\x42\x50\x60\x70\x90\x92\x94\x96\x97\xba\xd1\xd2\xd3\xd4\xd6\xd7");
	}
}

/* Register 0 stands for none. */
static uint64_t address_part(const struct registers *registers, unsigned number)
{
	return number ? registers->value[number] : 0;
}

static uint64_t based_address(const struct registers *registers, const uint8_t *field)
{
	return address_part(registers, field[0] >> 4) + (decode_uint(field, 2, true) & 0xfff);
}

static bool is_refused(struct process *process, uint64_t address, uint32_t access, struct signal_info *signal)
{
	return fault_of_access(process, address & process->code_mask, access, signal) && signal->number == SIGNAL_SEGV;
}

/* A division that fails leaves the pc behind it, and its operands as they were. One that succeeds had no zero in its
 * second register, and leaves that alone unless it is of the pair for the result. */
static bool divided_by_zero(const struct registers *registers, uint64_t before)
{
	enum {
		DSGR = 0xb90d00,
		DSGFR = 0xb91d00,
		DLGR = 0xb98700,
		DLR = 0xb99700,
	};
	uint64_t opcode = before >> 8, pair = before >> 4 & 15, number = before & 15,
		 divisor = registers->value[number];

	if (pair % 2 || number / 2 == pair / 2)
		return false;
	return opcode == DSGR || opcode == DLGR ? !divisor : (opcode == DSGFR || opcode == DLR) && !(uint32_t)divisor;
}

/* The frame records no fault, and the word that is meant for the signal's number gets the old r2. But a thread that
 * touches memory that it may not stays at that instruction, which gives the address. */
bool s390_fault(struct process *process, uint64_t context, struct signal_info *signal)
{
	const uint64_t trap = 0xa7f40001; /* a jump into itself, to an illegal halfword */
	const struct register_run *runs = process->machine->notes->runs;
	uint8_t saved[18 * 8], code[6] = {0};
	struct registers registers = {0};
	uint64_t before;

	if (memory_read(process, context, saved, sizeof saved) != MEMORY_PRESENT)
		return false;
	machine_load_registers(process, runs, (struct bytes){saved, sizeof saved}, &registers);
	if (!memory_is_code(process, registers.pc))
		return fault_of_access(process, registers.pc, PF_X, signal);
	if (!memory_uint(process, registers.pc - 4, 4, &before))
		before = 0;
	if (before == trap)
		return fault_is(signal, SIGNAL_ILL, CODE_ILL_ILLOPC, registers.pc - 2);
	if (divided_by_zero(&registers, before))
		return fault_is(signal, SIGNAL_FPE, CODE_FPE_INTDIV, registers.pc - 4);

	memory_read_some(process, registers.pc, code, sizeof code);
	unsigned format = storage_format(code[0], code[5]);
	uint64_t address = based_address(&registers, code + 2);
	if (format & INDEXED)
		address += address_part(&registers, code[1] & 15);
	if (format & LONG_DISPLACEMENT)
		address += (uint64_t)sign_extend(code[4], 8) << 12;
	return (format && is_refused(process, address, is_store(code) ? PF_W : PF_R, signal)) ||
	       (format & TWO_OPERANDS && is_refused(process, based_address(&registers, code + 4), PF_R, signal));
}
