/* ppc64le, big-endian ppc64, and 32-bit ppc. */
#include "arch/arch.h"
#include "arch/decoder.h"
#include "arch/fault.h"

/* DWARF numbers. */
enum {
	R0 = 0,
	R1,
	R13 = 13,
	R31 = 31,
	F0,
	F14 = 46,
	F31 = 63,
	LR = 65,
	CTR
};

/* The words of struct pt_regs, which both pr_reg and a signal's context are. */
enum {
	PT_NIP = 32,
	PT_MSR,
	PT_CTR = 35,
	PT_LINK,
	PT_XER,
	PT_CCR,
	PT_TRAP = 40,
	PT_DAR,
	PT_DSISR
};

#define GENERAL_RUNS(word)                                                \
	{R0, 32, word, 0, 0}, {REGISTER_PC, 1, word, PT_NIP * (word), 0}, \
	{                                                                 \
		LR, 2, word, PT_LINK *(word), -(word)                     \
	}

static const struct register_run runs_64[] = {GENERAL_RUNS(8), {0}};
static const struct register_run runs_32[] = {GENERAL_RUNS(4), {0}};
static const struct register_run float_runs[] = {{F0, 32, 8, 0, 0}, {0}};

static const struct register_note notes_64[] = {{NT_PRSTATUS, runs_64, false}, {NT_FPREGSET, float_runs, true}, {0}};
static const struct register_note notes_32[] = {{NT_PRSTATUS, runs_32, false}, {NT_FPREGSET, float_runs, true}, {0}};

static const struct register_name register_names[] = {
	{"r", 0, 32, 0},       {"pc", PT_NIP, 1, 0},  {"msr", PT_MSR, 1, 0}, {"ctr", PT_CTR, 1, 0},
	{"lr", PT_LINK, 1, 0}, {"xer", PT_XER, 1, 0}, {"cr", PT_CCR, 1, 0},  {0},
};

/* The interrupt by which the thread entered the kernel. Its low bits are flags. */
enum {
	TRAP_FLAGS = 0x1f,
	TRAP_DATA = 0x300,
	TRAP_DATA_SEGMENT = 0x380,
	TRAP_FETCH = 0x400,
	TRAP_FETCH_SEGMENT = 0x480,
	TRAP_ALIGNMENT = 0x600,
	TRAP_PROGRAM = 0x700,
	TRAP_EMULATION = 0xe40,

	DSISR_STORE = 0x02000000,
	MSR_TRAP = 0x20000,
	MSR_FLOAT_EXCEPTION = 0x100000,
};

static bool fault(struct process *process, uint64_t context, struct signal_info *signal)
{
	uint64_t word = process->encoding.word, saved[PT_DSISR + 1];

	for (size_t i = PT_NIP; i < COUNT_OF(saved); i++)
		if (!memory_word(process, context + i * word, &saved[i]))
			return false;
	switch (saved[PT_TRAP] & ~(uint64_t)TRAP_FLAGS) {
	case TRAP_DATA:
	case TRAP_DATA_SEGMENT:
		return fault_of_access(process, saved[PT_DAR], saved[PT_DSISR] & DSISR_STORE ? PF_W : PF_R, signal);
	case TRAP_FETCH:
	case TRAP_FETCH_SEGMENT:
		return fault_of_access(process, saved[PT_NIP], PF_X, signal);
	case TRAP_ALIGNMENT:
		return fault_is(signal, SIGNAL_BUS, CODE_BUS_ADRALN, saved[PT_DAR]);
	case TRAP_PROGRAM:
	case TRAP_EMULATION:
		if (saved[PT_MSR] & MSR_TRAP)
			return fault_is(signal, SIGNAL_TRAP, CODE_TRAP_BRKPT, saved[PT_NIP]);
		return !(saved[PT_MSR] & MSR_FLOAT_EXCEPTION) &&
		       fault_is(signal, SIGNAL_ILL, CODE_ILL_ILLOPC, saved[PT_NIP]);
	default:
		return false;
	}
}

/* The siginfo lies behind vector state whose size depends on the kernel's configuration. */
#define FRAME_64(at) .context_at = (at), .indirect = true, .runs = runs_64, .fault = fault

/* addi r1, r1, 128; li r0, 172; sc */
#define RT_SIGRETURN_LE "\x80\x00\x21\x38\xac\x00\x00\x38\x02\x00\x00\x44", 12
#define RT_SIGRETURN_BE "\x38\x21\x00\x80\x38\x00\x00\xac\x44\x00\x00\x02", 12

/* qemu-user leaves out the first instruction, and lays out the frame in its own way. */
#define QEMU_FRAME_64 FRAME_64(368), .siginfo_at = 1896, .has_siginfo = true

static const struct trampoline trampolines_64le[] = {
	{RT_SIGRETURN_LE, FRAME_64(352)},
	{RT_SIGRETURN_LE, {8}, .behind = 4, FRAME_64(352 - 128)},
	{"\xac\x00\x00\x38\x02\x00\x00\x44", 8, {4}, QEMU_FRAME_64},
	{0},
};

static const struct trampoline trampolines_64[] = {
	{RT_SIGRETURN_BE, FRAME_64(352)},
	{RT_SIGRETURN_BE, {8}, .behind = 4, FRAME_64(352 - 128)},
	{"\x38\x00\x00\xac\x44\x00\x00\x02", 8, {4}, QEMU_FRAME_64},
	{0},
};

/* li r0, 119 or 172; sc */
static const struct trampoline trampolines_32[] = {
	{"\x38\x00\x00\x77\x44\x00\x00\x02",
	 8,
	 {4},
	 .context_at = 92,
	 .indirect = true,
	 .runs = runs_32,
	 .fault = fault},
	{"\x38\x00\x00\xac\x44\x00\x00\x02",
	 8,
	 {4},
	 .context_at = 256,
	 .indirect = true,
	 .runs = runs_32,
	 .siginfo_at = 80,
	 .has_siginfo = true},
	{0},
};

/* 0(r1) always holds the caller's r1, and a callee saves the link register in its caller's frame. */
static const struct row *back_chain(struct process *process, const struct registers *registers)
{
	static const struct rule rules[] = {
		{.kind = RULE_AT_CFA, .column = LR, .offset = 16},
		{.kind = RULE_AT_CFA, .column = LR, .offset = 4},
	};
	static const struct row rows[] = {
		{{.kind = RULE_AT_REGISTER, .base = R1}, LR, .count = 1, .rules = &rules[0]},
		{{.kind = RULE_AT_REGISTER, .base = R1}, LR, .count = 1, .rules = &rules[1]},
	};

	(void)registers;
	return &rows[process->encoding.word == 4];
}

/* Whether the process began with its sp at the address: argc lies there, and then argv. Their strings lie above the
 * bytes of AT_RANDOM. */
static bool is_initial_sp(struct process *process, uint64_t address)
{
	uint64_t word = process->encoding.word, random = process_auxv(process, AT_RANDOM), count, first, end;

	return memory_word(process, address, &count) && address < random && count < (random - address) / word &&
	       memory_word(process, address + word, &first) && first > random &&
	       mapping_at(process, first) == mapping_at(process, address) &&
	       memory_word(process, address + (count + 1) * word, &end) && end == 0;
}

/* The entry points of ld.so and the program each make an empty frame and jump, so the first function has 0 for a return
 * address. Zeros may also have overwritten a frame, but only that one lies just below the arguments. */
static bool is_outermost(struct process *process, const struct registers *registers)
{
	enum {
		MAX_EMPTY_FRAMES_SIZE = 288
	};
	uint64_t sp, frame, chain;

	if (registers->interrupted || !registers_get(registers, R1, &sp) || !memory_word(process, sp, &frame) ||
	    !memory_word(process, frame, &chain) || chain)
		return false;
	for (uint64_t size = 0; size <= MAX_EMPTY_FRAMES_SIZE; size += process->encoding.word)
		if (is_initial_sp(process, frame + size))
			return true;
	return false;
}

/* In clone: `li r0, 1; sc`, on 64 bits behind a load of the TOC pointer. */
static const struct entry_code entries_32[] = {{"\x38\x00\x00\x01\x44\x00\x00\x02", 8, 0}, {0}};
static const struct entry_code entries_64[] = {{"\xe8\x41\x00.\x38\x00\x00\x01\x44\x00\x00\x02", 12, 0x8}, {0}};
static const struct entry_code entries_64le[] = {
	{"\x18\x00\x41\xe8\x01\x00\x00\x38\x02\x00\x00\x44", 12, 0},
	{"\x00\x00\x21\xe8\x20\x00\x61\xe8\x18\x00\x41\xe8", 12,
	 0}, /* in makecontext: ld r1, 0(r1); ld r3, 32(r1); ld r2, 24(r1) */
	{0},
};

#define MACHINE(machine_name, number, is_big_endian, word_size, register_notes)                                        \
	{                                                                                                              \
		.name = (machine_name), .elf_machine = (number),                                                       \
		.encoding = {.big_endian = (is_big_endian), .word = (word_size)}, .register_size = (word_size),        \
		.notes = (register_notes), .register_names = register_names, .sp = R1, .tls = {true, .vector_at = -1}, \
		.thread_pointer = {NT_PRSTATUS, (word_size) == 8 ? 13 * 8 : 2 * 4, 0x7000}, .has_link_register = true, \
		.return_column = LR, .float_registers = {{REGISTER_BITS(F0, F31)}}, .long_double = LONG_DOUBLE_PAIR,   \
		.single = SINGLE_WIDENED, .preserved = {{REGISTER_BITS(R13, R31) | REGISTER_BITS(F14, F31)}},          \
	}

const struct arch arch_ppc64le = {
	.machine = MACHINE("ppc64le", EM_PPC64, false, 8, notes_64),
	.syscalls = &syscalls_ppc64,
	.trampolines = trampolines_64le,
	.entries = entries_64le,
	.frame_pointer = back_chain,
	.decoder = &decoder_ppc,
	.returns_by_link = true,
	.is_outermost = is_outermost,
};

const struct arch arch_ppc64 = {
	.machine = MACHINE("ppc64", EM_PPC64, true, 8, notes_64),
	.syscalls = &syscalls_ppc64,
	.trampolines = trampolines_64,
	.entries = entries_64,
	.frame_pointer = back_chain,
	.decoder = &decoder_ppc,
	.returns_by_link = true,
	.is_outermost = is_outermost,
};

const struct arch arch_ppc = {
	.machine = MACHINE("ppc", EM_PPC, true, 4, notes_32),
	.syscalls = &syscalls_ppc,
	.trampolines = trampolines_32,
	.entries = entries_32,
	.frame_pointer = back_chain,
	.decoder = &decoder_ppc,
	.returns_by_link = true,
	.is_outermost = is_outermost,
};
