#include "arch/idioms.h"

#include "process/memory.h"

enum {
	REX = 0x40,
	REX_W = 8,
	REX_R = 4,
	REX_B = 1,
	OPERAND_SIZE_PREFIX = 0x66,
	LEA = 0x8d,
	DIVIDE_BYTE = 0xf6,
	DIVIDE = 0xf7,
};

/* From a register's number in an instruction to DWARF's, in 64-bit code. In 32-bit code they are the same. */
static const uint8_t numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

static struct trap trap_at(struct process *process, uint64_t pc)
{
	uint8_t code[5] = {0};

	memory_read_some(process, pc, code, sizeof code);
	/* ud1 CHECK(%eax), %eax, which has an address-size prefix in 64-bit code */
	const uint8_t *opcode = code + (code[0] == 0x67);
	if (opcode[0] == 0x0f && opcode[1] == 0xb9 && (opcode[2] == 0 || opcode[2] == 0x40))
		return (struct trap){TRAP_CHECK, opcode[2] ? opcode[3] : 0};
	/* mov %REGISTER, (%rsp); ret */
	if (code[0] == 0xc3 && memory_read(process, pc - 3, code, 3) == MEMORY_PRESENT && code[0] == 0x89 &&
	    (code[1] & 0xc7) == 0x04 && code[2] == 0x24)
		return (struct trap){.kind = TRAP_RETURN_AS_JUMP};
	return (struct trap){0};
}

static bool divisor(struct process *process, const struct registers *registers,
		    const struct instruction_details *details, uint64_t *value)
{
	bool wide = process->machine->register_size == 8;
	uint8_t code[4] = {0};
	const uint8_t *at = code;

	memory_read_some(process, registers->pc, code, sizeof code);
	bool is_short = *at == OPERAND_SIZE_PREFIX;
	at += is_short;
	uint8_t rex = wide && (*at & 0xf0) == REX ? *at++ : 0;
	if ((at[0] != DIVIDE && at[0] != DIVIDE_BYTE) || (at[1] & 0x30) != 0x30)
		return false;
	size_t size = at[0] == DIVIDE_BYTE ? 1 : rex & REX_W ? 8 : is_short ? 2 : 4;
	if (at[1] >> 6 != 3)
		return details->address_known && memory_uint(process, details->address, size, value);

	unsigned id = (at[1] & 7u) | (rex & REX_B ? 8 : 0);
	bool high_byte = size == 1 && !rex && id >= 4;
	id -= high_byte ? 4 : 0;
	if (!registers_get(registers, wide ? numbers[id] : id, value))
		return false;
	*value = (*value >> (high_byte ? 8 : 0)) & (UINT64_MAX >> (64 - 8 * size));
	return true;
}

/* lea DISTANCE(%rip), %REGISTER */
static bool loads_address(const struct encoded *code, unsigned *number, uint64_t *address)
{
	struct reader reader = reader_of(code->bytes, code->machine->encoding);
	uint8_t rex = reader_u8(&reader), opcode = reader_u8(&reader), operands = reader_u8(&reader);
	int64_t distance = reader_int(&reader, 4);

	*number = numbers[(operands >> 3 & 7) | (rex & REX_R ? 8 : 0)];
	*address = code->address + reader.offset + (uint64_t)distance;
	return !reader.failed && (rex & 0xf8) == (REX | REX_W) && opcode == LEA && (operands & 0xc7) == 5;
}

const struct idioms idioms_x86_64 = {
	.trap_at = trap_at, .divisor = divisor, .loads_address = loads_address, .arguments = {5, 4, 1, 2}};
const struct idioms idioms_i386 = {.trap_at = trap_at, .divisor = divisor};
