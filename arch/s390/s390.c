/* s390x, and s390 with its 31-bit addresses. */
#include "arch/arch.h"
#include "arch/decoder.h"
#include "arch/s390/fault.h"
#include "elf/image.h"

/* DWARF numbers. The floating-point registers come in the order f0, f2, f4, f6, f1, f3, f5, f7, and so on from f8. */
enum {
	R0 = 0,
	R6 = 6,
	R13 = 13,
	R14,
	R15,
	F0,
	F4 = 18,
	F6,
	F1,
	F8 = 24,
	F9 = 28,
	F15 = 31
};

/* The register save area that each caller provides, in words and in bytes. The CFA lies above it. */
enum {
	SLOT_R14 = 14,
	SLOT_R15 = 15,
	SAVE_AREA_64 = 160,
	SAVE_AREA_32 = 96
};

/* The PSW's mask and address, then r0 to r15: the start of both pr_reg and _sigregs. */
#define GENERAL_RUNS(word)                  \
	{REGISTER_PC, 1, word, word, 0},    \
	{                                   \
		R0, 16, word, 2 * (word), 0 \
	}
#define FLOAT_RUNS(at)                                                           \
	{F0, 4, 8, at, 16}, {F1, 4, 8, (at) + 8, 16}, {F8, 4, 8, (at) + 64, 16}, \
	{                                                                        \
		F9, 4, 8, (at) + 72, 16                                          \
	}

/* In _sigregs. */
enum {
	CONTEXT_F0_64 = 216,
	CONTEXT_F0_32 = 144
};

static const struct register_run status_runs_64[] = {GENERAL_RUNS(8), {0}};
static const struct register_run status_runs_32[] = {GENERAL_RUNS(4), {0}};
static const struct register_run context_runs_64[] = {GENERAL_RUNS(8), FLOAT_RUNS(CONTEXT_F0_64), {0}};
static const struct register_run context_runs_32[] = {GENERAL_RUNS(4), FLOAT_RUNS(CONTEXT_F0_32), {0}};
static const struct register_run float_runs[] = {FLOAT_RUNS(8), {0}};

/* 64-bit leaves keep general registers in floating-point ones, so the walk needs those. */
static const struct register_note notes_64[] = {
	{NT_PRSTATUS, status_runs_64, false}, {NT_FPREGSET, float_runs, false}, {0}};
static const struct register_note notes_32[] = {
	{NT_PRSTATUS, status_runs_32, false}, {NT_FPREGSET, float_runs, true}, {0}};

static const struct register_name register_names[] = {{"pswm", 0, 1, 0}, {"pswa", 1, 1, 0}, {"r", 2, 16, 0}, {0}};

static uint64_t addressing_mode_bit(struct process *process)
{
	(void)process;
	return UINT64_C(1) << 31;
}

#define SIGRETURN "\x0a\x77", 2    /* svc 119 */
#define RT_SIGRETURN "\x0a\xad", 2 /* svc 173 */

static const struct trampoline trampolines_64[] = {
	{SIGRETURN, .context_at = 168, .indirect = true, .runs = context_runs_64, .fault = s390_fault},
	{RT_SIGRETURN, .context_at = 336, .runs = context_runs_64, .siginfo_at = 168, .has_siginfo = true},
	{0},
};

static const struct trampoline trampolines_32[] = {
	{SIGRETURN, .context_at = 104, .indirect = true, .runs = context_runs_32, .fault = s390_fault},
	{RT_SIGRETURN, .context_at = 256, .runs = context_runs_32, .siginfo_at = 100, .has_siginfo = true},
	{0},
};

/* Only code built with -mbackchain stores the caller's r15 at 0(r15). It is believed if the save area that it points
 * at holds the same r15, as the prologue stores that with r14. */
static const struct row *back_chain(struct process *process, const struct registers *registers)
{
	static const struct rule rules[] = {
		{.kind = RULE_AT_CFA, .column = R14, .offset = SLOT_R14 * 8 - SAVE_AREA_64},
		{.kind = RULE_AT_CFA, .column = R14, .offset = SLOT_R14 * 4 - SAVE_AREA_32},
	};
	static const struct row rows[] = {
		{{.kind = RULE_AT_REGISTER, .base = R15, .addend = SAVE_AREA_64}, R14, .count = 1, .rules = &rules[0]},
		{{.kind = RULE_AT_REGISTER, .base = R15, .addend = SAVE_AREA_32}, R14, .count = 1, .rules = &rules[1]},
	};
	uint64_t word = process->encoding.word, sp, chain, saved;

	if (!registers_get(registers, R15, &sp) || !memory_word(process, sp, &chain) || chain <= sp ||
	    !memory_word(process, chain + SLOT_R15 * word, &saved) || saved != chain)
		return NULL;
	return &rows[word == 4];
}

/* A 64-bit stub of 32 bytes begins with `larl %r1, slot`. */
static uint64_t plt_slot(const struct image *image, const struct section *plt, uint64_t address)
{
	uint64_t offset = (address - plt->address) / 32 * 32;
	struct reader stub = reader_at(plt->stored, offset, image->header.encoding);

	if (reader_u16(&stub) != 0xc010)
		return 0;
	return plt->address + offset + (uint64_t)reader_int(&stub, 4) * 2;
}

#define MACHINE(machine_name, word_size)                                                                       \
	.name = (machine_name), .elf_machine = EM_S390, .encoding = {.big_endian = true, .word = (word_size)}, \
	.register_size = (word_size), .register_names = register_names, .sp = R15,                             \
	.tls = {true, .is_below = true, .vector_at = 1}, .thread_pointer = {NT_PRSTATUS, 18 * (word_size), 0}, \
	.has_link_register = true, .return_column = R14, .float_registers = {{REGISTER_BITS(F0, F15)}},        \
	.single = SINGLE_HIGH

const struct arch arch_s390x = {
	.machine =
		{
			MACHINE("s390x", 8),
			.notes = notes_64,
			.cfa_to_sp = -SAVE_AREA_64,
			.preserved = {{REGISTER_BITS(R6, R13) | REGISTER_BITS(F8, F15)}},
			.plt_slot = plt_slot,
		},
	.syscalls = &syscalls_s390x,
	.trampolines = trampolines_64,
	.frame_pointer = back_chain,
	.decoder = &decoder_s390,
	.returns_by_link = true,
};

const struct arch arch_s390 = {
	.machine =
		{
			MACHINE("s390", 4),
			.notes = notes_32,
			.cfa_to_sp = -SAVE_AREA_32,
			.preserved = {{REGISTER_BITS(R6, R13) | REGISTER_BITS(F4, F6)}},
			.foreign_code_bits = addressing_mode_bit,
		},
	.syscalls = &syscalls_s390,
	.trampolines = trampolines_32,
	.frame_pointer = back_chain,
	.decoder = &decoder_s390,
	.returns_by_link = true,
};
