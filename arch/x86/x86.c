#include "arch/x86/x86.h"

#include "arch/fault.h"
#include "elf/image.h"

enum {
	TRAP_DIVIDE = 0,
	TRAP_BREAKPOINT = 3,
	TRAP_INVALID_OPCODE = 6,
	TRAP_STACK_SEGMENT = 12,
	TRAP_PROTECTION = 13,
	TRAP_PAGE_FAULT = 14,

	ERROR_WRITE = 2,
	ERROR_FETCH = 16,

	/* Instructions, as little-endian numbers. */
	SYSCALL = 0x050f,
	INT_80 = 0x80cd,
	JUMP_VIA_ADDRESS = 0x25ff, /* absolute on i386, and otherwise from the next instruction */
	JUMP_VIA_EBX = 0xa3ff,
	ENDBR_OPCODE = 0x1e0ff3,
	BND_PREFIX = 0xf2,
};

/* A thread that never had an exception has the number 0 too, so only the instruction tells a division's. */
static bool is_division(struct process *process, uint64_t pc)
{
	uint8_t code[6] = {0};
	size_t at = 0;

	memory_read_some(process, pc, code, sizeof code);
	/* Prefixes: REX, fs, gs, operand size and address size. */
	while (at < sizeof code - 2 && ((code[at] & 0xf0) == 0x40 || (code[at] & 0xfc) == 0x64))
		at++;
	return (code[at] & 0xfe) == 0xf6 && (code[at + 1] & 0x30) == 0x30;
}

static bool is_system_call(struct process *process, uint64_t address)
{
	uint64_t code;

	return memory_uint(process, address, 2, &code) && (code == SYSCALL || code == INT_80);
}

bool x86_fault(struct process *process, const struct x86_trap *trap, struct signal_info *signal)
{
	/* The pc is at a system call that will be restarted, and behind any other. */
	if (is_system_call(process, trap->pc) || is_system_call(process, trap->pc - 2))
		return false;
	switch (trap->number) {
	case TRAP_DIVIDE:
		return is_division(process, trap->pc) && fault_is(signal, SIGNAL_FPE, CODE_FPE_INTDIV, trap->pc);
	case TRAP_BREAKPOINT:
		return fault_is(signal, SIGNAL_TRAP, CODE_KERNEL, 0);
	case TRAP_INVALID_OPCODE:
		return fault_is(signal, SIGNAL_ILL, CODE_ILL_ILLOPN, trap->pc);
	case TRAP_STACK_SEGMENT:
		return fault_is(signal, SIGNAL_BUS, CODE_KERNEL, 0);
	case TRAP_PROTECTION:
		return fault_is(signal, SIGNAL_SEGV, CODE_KERNEL, 0);
	case TRAP_PAGE_FAULT:
		if (trap->error & ERROR_FETCH)
			return trap->address - trap->pc < 16 && fault_of_access(process, trap->address, PF_X, signal);
		return fault_of_access(process, trap->address, trap->error & ERROR_WRITE ? PF_W : PF_R, signal);
	default:
		return false;
	}
}

/* A stub jumps through its slot, perhaps behind endbr and a bnd prefix. */
uint64_t x86_plt_slot(const struct image *image, const struct section *plt, uint64_t address)
{
	uint64_t size = plt->entry_size == 8 ? 8 : 16;
	uint64_t offset = (address - plt->address) / size * size;
	struct reader stub = reader_of(bytes_slice(plt->stored, offset, size), image->header.encoding);

	if ((reader_u32(&stub) & 0xffffff) != ENDBR_OPCODE)
		reader_seek(&stub, 0);
	size_t start = stub.offset;
	if (reader_u8(&stub) != BND_PREFIX)
		reader_seek(&stub, start);
	uint16_t jump = reader_u16(&stub);
	uint64_t operand = (uint64_t)reader_int(&stub, 4);
	if (stub.failed)
		return 0;
	if (image->header.machine == EM_X86_64)
		return jump == JUMP_VIA_ADDRESS ? plt->address + offset + stub.offset + operand : 0;
	if (jump == JUMP_VIA_EBX)
		return (uint32_t)(image_dynamic(image, DT_PLTGOT) + operand);
	return jump == JUMP_VIA_ADDRESS ? (uint32_t)operand : 0;
}
