#include "arch/idioms.h"
#include "arch/x86/x86.h"

/* DWARF numbers. */
enum {
	EAX,
	ECX,
	EDX,
	EBX,
	ESP,
	EBP,
	ESI,
	EDI,
	EIP,
	XMM0 = 21
};

/* struct user_regs_struct */
static const struct register_run status_runs[] = {
	{EBX, 1, 4, 0, 0},     {ECX, 2, 4, 1 * 4, 0},          {ESI, 2, 4, 3 * 4, 0},  {EBP, 1, 4, 5 * 4, 0},
	{EAX, 1, 4, 6 * 4, 0}, {REGISTER_PC, 1, 4, 12 * 4, 0}, {ESP, 1, 4, 15 * 4, 0}, {0},
};

/* The low halves of the SSE registers in the FXSAVE area. */
static const struct register_run float_runs[] = {{XMM0, 8, 8, 160, 16}, {0}};

static const struct register_note notes[] = {{NT_PRSTATUS, status_runs, false}, {NT_PRXFPREG, float_runs, true}, {0}};

static const struct register_name register_names[] = {
	{"eax", 6, 1, 0},
	{"ebx", 0, 1, 0},
	{"ecx", 1, 1, 0},
	{"edx", 2, 1, 0},
	{"esi", 3, 1, 0},
	{"edi", 4, 1, 0},
	{"ebp", 5, 1, 0},
	{"esp", 15, 1, 0},
	{"eip", 12, 1, 0},
	{"eflags", 14, 1, 0},
	{0},
};

/* struct sigcontext */
enum {
	CONTEXT_EAX = 44,
	CONTEXT_TRAPNO = 48,
	CONTEXT_ERR = 52,
	CONTEXT_EIP = 56,
	CONTEXT_CR2 = 84,
};

static const struct register_run context_runs[] = {
	{EAX, 8, 4, CONTEXT_EAX, -4}, {REGISTER_PC, 1, 4, CONTEXT_EIP, 0}, {0}};

static bool fault(struct process *process, uint64_t context, struct signal_info *signal)
{
	struct x86_trap trap;

	return memory_word(process, context + CONTEXT_TRAPNO, &trap.number) &&
	       memory_word(process, context + CONTEXT_ERR, &trap.error) &&
	       memory_word(process, context + CONTEXT_EIP, &trap.pc) &&
	       memory_word(process, context + CONTEXT_CR2, &trap.address) && x86_fault(process, &trap, signal);
}

/* pop %eax; mov $119, %eax; int $0x80 */
#define SIGRETURN "\x58\xb8\x77\x00\x00\x00\xcd\x80", 8

static const struct trampoline trampolines[] = {
	{SIGRETURN, .context_at = 4, .runs = context_runs, .fault = fault},
	{SIGRETURN, {6}, .behind = 1, .runs = context_runs, .fault = fault},
	/* mov $173, %eax; int $0x80. The handler's three arguments come first. */
	{"\xb8\xad\x00\x00\x00\xcd\x80",
	 7,
	 {5},
	 .context_at = 160,
	 .runs = context_runs,
	 .siginfo_at = 12,
	 .has_siginfo = true},
	{0},
};

static const struct row *frame_pointer(struct process *process, const struct registers *registers)
{
	static const struct rule rules[] = {
		{.kind = RULE_AT_CFA, .column = EBP, .offset = -8},
		{.kind = RULE_AT_CFA, .column = EIP, .offset = -4},
	};
	static const struct row row = {
		.cfa = {.kind = RULE_REGISTER, .base = EBP, .offset = 8},
		.return_column = EIP,
		.count = COUNT_OF(rules),
		.rules = rules,
	};

	(void)process;
	return register_set_has(&registers->known, EBP) && registers->value[EBP] % 4 == 0 ? &row : NULL;
}

static const struct entry_code entries[] = {
	{"\x8d\x24\x9c\x83\x3c\x24\x00", 7, 0}, /* in makecontext: lea (%esp, %ebx, 4), %esp; cmpl $0, (%esp) */
	{0},
};

const struct arch arch_i386 = {
	.machine =
		{
			.name = "i386",
			.elf_machine = EM_386,
			.encoding = {.word = 4},
			.register_size = 4,
			.notes = notes,
			.register_names = register_names,
			.tls = {true, .is_below = true, .vector_at = 1},
			.thread_pointer = {NT_386_TLS, 4, 0}, /* the base of the first descriptor */
			.sp = ESP,
			.return_column = EIP,
			.preserved = {{REGISTER_BIT(EBX) | REGISTER_BITS(EBP, EDI)}},
			.float_registers = {{REGISTER_BITS(XMM0, XMM0 + 7)}},
			.long_double = LONG_DOUBLE_X87,
			.plt_slot = x86_plt_slot,
		},
	.syscalls = &syscalls_i386,
	.trampolines = trampolines,
	.entries = entries,
	.frame_pointer = frame_pointer,
	.decoder = X86_DECODER_IF_BUILT(decoder_i386),
	.idioms = &idioms_i386,
};
