/* x86_64, and x32: the same instructions and registers with 32-bit addresses. */
#include "arch/idioms.h"
#include "arch/x86/x86.h"

/* DWARF numbers. */
enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15,
	RIP,
	XMM0
};

/* struct user_regs_struct */
static const struct register_run status_runs[] = {
	{R12, 4, 8, 3 * 8, -8}, {RBP, 1, 8, 4 * 8, 0},
	{RBX, 1, 8, 5 * 8, 0},  {R8, 4, 8, 9 * 8, -8},
	{RAX, 1, 8, 10 * 8, 0}, {RDX, 2, 8, 12 * 8, -8},
	{RSI, 2, 8, 13 * 8, 0}, {REGISTER_PC, 1, 8, 16 * 8, 0},
	{RSP, 1, 8, 19 * 8, 0}, {0},
};

/* The low halves of the SSE registers in the FXSAVE area. */
static const struct register_run float_runs[] = {{XMM0, 16, 8, 160, 16}, {0}};

static const struct register_note notes[] = {{NT_PRSTATUS, status_runs, false}, {NT_FPREGSET, float_runs, true}, {0}};

static const struct register_name register_names[] = {
	{"rax", 10, 1, 0},     {"rbx", 5, 1, 0},      {"rcx", 11, 1, 0},
	{"rdx", 12, 1, 0},     {"rsi", 13, 1, 0},     {"rdi", 14, 1, 0},
	{"rbp", 4, 1, 0},      {"rsp", 19, 1, 0},     {"r8", 9, 1, 0},
	{"r9", 8, 1, 0},       {"r10", 7, 1, 0},      {"r11", 6, 1, 0},
	{"r12", 3, 1, 0},      {"r13", 2, 1, 0},      {"r14", 1, 1, 0},
	{"r15", 0, 1, 0},      {"rip", 16, 1, 0},     {"eflags", 18, 1, 0},
	{"fs_base", 21, 1, 0}, {"gs_base", 22, 1, 0}, {0},
};

/* struct sigcontext */
static const struct register_run context_runs[] = {
	{R8, 8, 8, 0, 0},       {RSI, 2, 8, 9 * 8, -8},         {RBP, 1, 8, 10 * 8, 0},
	{RBX, 1, 8, 11 * 8, 0}, {RAX, 2, 8, 13 * 8, -8},        {RCX, 1, 8, 14 * 8, 0},
	{RSP, 1, 8, 15 * 8, 0}, {REGISTER_PC, 1, 8, 16 * 8, 0}, {0},
};

enum {
	CONTEXT_RIP = 16 * 8,
	CONTEXT_ERR = 19 * 8,
	CONTEXT_TRAPNO = 20 * 8,
	CONTEXT_CR2 = 22 * 8,
};

static bool fault(struct process *process, uint64_t context, struct signal_info *signal)
{
	struct x86_trap trap;

	if (!memory_uint(process, context + CONTEXT_RIP, 8, &trap.pc) ||
	    !memory_uint(process, context + CONTEXT_ERR, 8, &trap.error) ||
	    !memory_uint(process, context + CONTEXT_TRAPNO, 8, &trap.number) ||
	    !memory_uint(process, context + CONTEXT_CR2, 8, &trap.address))
		return false;
	return x86_fault(process, &trap, signal);
}

/* sp points at the ucontext, and the siginfo follows that. */
#define SIGNAL_FRAME(context)                                                                              \
	.context_at = (context), .runs = context_runs, .siginfo_at = (context) + 264, .has_siginfo = true, \
	.fault = fault

static const struct trampoline trampolines[] = {
	{"\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", 9, {7}, SIGNAL_FRAME(40)}, /* mov $15, %rax; syscall */
	{"\xb8\x0f\x00\x00\x00\x0f\x05", 7, {5}, SIGNAL_FRAME(40)},         /* mov $15, %eax; syscall */
	{0},
};

static const struct trampoline x32_trampolines[] = {
	{"\x48\xc7\xc0\x01\x02\x00\x40\x0f\x05", 9, {7}, SIGNAL_FRAME(24)}, /* mov $0x40000201, %rax; syscall */
	{"\xb8\x01\x02\x00\x40\x0f\x05", 7, {5}, SIGNAL_FRAME(24)},         /* mov $0x40000201, %eax; syscall */
	{0},
};

static const struct row *frame_pointer(struct process *process, const struct registers *registers)
{
	static const struct rule rules[] = {
		{.kind = RULE_AT_CFA, .column = RBP, .offset = -16},
		{.kind = RULE_AT_CFA, .column = RIP, .offset = -8},
	};
	static const struct row row = {
		.cfa = {.kind = RULE_REGISTER, .base = RBP, .offset = 16},
		.return_column = RIP,
		.count = COUNT_OF(rules),
		.rules = rules,
	};

	(void)process;
	return register_set_has(&registers->known, RBP) && registers->value[RBP] % 8 == 0 ? &row : NULL;
}

static const struct entry_code entries[] = {
	/* __start_context, without and with endbr64: mov %rbx, %rsp; mov (%rsp), %rdi; test %rdi, %rdi */
	{"\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff", 10, 0},
	{"\xf3\x0f\x1e\xfa\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff", 14, 0},
	/* Boost's make_fcontext, without and with endbr64: xor %rdi, %rdi; call _exit; hlt */
	{"\x48\x31\xff\xe8....\xf4", 9, 0xf0},
	{"\xf3\x0f\x1e\xfa\x48\x31\xff\xe8....\xf4", 13, 0xf00},
	/* musl's __clone: mov %eax, %edi; xor %eax, %eax; mov $60, %al; syscall */
	{"\x89\xc7\x31\xc0\xb0\x3c\x0f\x05", 8, 0},
	{0},
};

static bool is_behind_clone(struct process *process, uint64_t address)
{
	uint8_t code[8];

	if (memory_read(process, address, code, sizeof code) != MEMORY_PRESENT)
		return false;
	/* glibc: test %rax, %rax; jl; je .+3; ret. musl: test %eax, %eax; jne; xor %ebp, %ebp; pop %rdi. */
	return (memcmp(code, "\x48\x85\xc0\x7c", 4) == 0 && memcmp(code + 5, "\x74\x01\xc3", 3) == 0) ||
	       (memcmp(code, "\x85\xc0\x75", 3) == 0 && memcmp(code + 4, "\x31\xed\x5f", 3) == 0);
}

/* A new thread stands where its parent does, in the instructions behind clone's system call, but with a result of 0. */
static bool is_newborn(struct process *process, const struct registers *registers)
{
	enum {
		MAX_DISTANCE = 6
	};
	uint64_t result;

	if (!registers->interrupted || !registers_get(registers, RAX, &result) || result)
		return false;
	for (unsigned distance = 0; distance <= MAX_DISTANCE; distance++)
		if (is_behind_clone(process, registers->pc - distance))
			return true;
	return false;
}

#define MACHINE(machine_name, word_size)                                                                     \
	{                                                                                                    \
		.name = (machine_name), .elf_machine = EM_X86_64, .encoding = {.word = (word_size)},         \
		.register_size = 8, .notes = notes, .register_names = register_names, .address_bits = 48,    \
		.tls = {true, .is_below = true, .vector_at = 1}, .thread_pointer = {NT_PRSTATUS, 21 * 8, 0}, \
		.sp = RSP, .return_column = RIP,                                                             \
		.preserved = {{REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | REGISTER_BITS(R12, R15)}},            \
		.float_registers = {{REGISTER_BITS(XMM0, XMM0 + 15)}}, .long_double = LONG_DOUBLE_X87,       \
		.plt_slot = x86_plt_slot,                                                                    \
	}

const struct arch arch_x86_64 = {
	.machine = MACHINE("x86_64", 8),
	.syscalls = &syscalls_x86_64,
	.trampolines = trampolines,
	.entries = entries,
	.is_outermost = is_newborn,
	.frame_pointer = frame_pointer,
	.decoder = X86_DECODER_IF_BUILT(decoder_x86_64),
	.idioms = &idioms_x86_64,
};

const struct arch arch_x32 = {
	.machine = MACHINE("x32", 4),
	.syscalls = &syscalls_x32,
	.trampolines = x32_trampolines,
	.frame_pointer = frame_pointer,
	.decoder = X86_DECODER_IF_BUILT(decoder_x86_64),
	.idioms = &idioms_x86_64,
};
