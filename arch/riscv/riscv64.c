#include "arch/arch.h"
#include "arch/decoder.h"
#include "arch/record.h"
#include "elf/image.h"

/* DWARF numbers. */
enum {
	RA = 1,
	SP,
	GP,
	TP,
	S0 = 8,
	S1,
	S2 = 18,
	S11 = 27,
	F0 = 32,
	FS0 = 40,
	FS1,
	FS2 = 50,
	FS11 = 59
};

/* struct user_regs_struct, with which struct sigcontext begins too */
static const struct register_run status_runs[] = {{REGISTER_PC, 1, 8, 0, 0}, {RA, 31, 8, 8, 0}, {0}};

static const struct register_run float_runs[] = {{F0, 32, 8, 0, 0}, {0}};

static const struct register_note notes[] = {{NT_PRSTATUS, status_runs, false}, {NT_FPREGSET, float_runs, true}, {0}};

static const struct register_name register_names[] = {
	{"pc", 0, 1, 0},
	{"ra", 1, 1, 0},
	{"sp", 2, 1, 0},
	{"gp", 3, 1, 0},
	{"tp", 4, 1, 0},
	{"t", 5, 3, 0},
	{"s", 8, 2, 0},
	{"a", 10, 8, 0},
	{"s", 18, 10, 2},
	{"t", 28, 4, 3},
	{0},
};

static const struct trampoline trampolines[] = {
	/* li a7, 139; ecall. sp points at the siginfo, which is filled for every handler. */
	{"\x93\x08\xb0\x08\x73\x00\x00\x00", 8, {4}, .context_at = 304, .runs = status_runs, .has_siginfo = true},
	{0},
};

static const struct record_rows record = RECORD_ROWS(S0, RA);

static const struct row *frame_pointer(struct process *process, const struct registers *registers)
{
	return record_row(process, registers, &record);
}

/* A stub of 16 bytes begins with `auipc t3, high; ld t3, low(t3)`. */
static uint64_t plt_slot(const struct image *image, const struct section *plt, uint64_t address)
{
	uint64_t offset = (address - plt->address) / 16 * 16;
	struct reader stub = reader_at(plt->stored, offset, image->header.encoding);
	uint32_t auipc = reader_u32(&stub), load = reader_u32(&stub);

	if ((auipc & 0xfff) != 0xe17 || (load & 0xfffff) != 0xe3e03)
		return 0;
	return plt->address + offset + (uint64_t)(sign_extend(auipc & 0xfffff000, 32) + sign_extend(load >> 20, 12));
}

static const struct entry_code entries[] = {
	{"\x93\x08\xd0\x05\x73\x00\x00\x00", 8, 0}, /* in __thread_start: li a7, 93; ecall */
	{"\x4a\x85\x63\x04\x09\x00\xef", 7, 0},     /* in __start_context: mv a0, s2; beqz s2, +8; jal setcontext */
	{0},
};

const struct arch arch_riscv64 = {
	.machine =
		{
			.name = "riscv64",
			.elf_machine = EM_RISCV,
			.encoding = {.word = 8},
			.register_size = 8,
			.notes = notes,
			.register_names = register_names,
			.tls = {true, .vector_at = -2},
			.thread_pointer = {NT_PRSTATUS, 4 * 8, 0},
			.sp = SP,
			.has_link_register = true,
			.return_column = RA,
			.preserved = {{REGISTER_BITS(GP, TP) | REGISTER_BITS(S0, S1) | REGISTER_BITS(S2, S11) |
				       REGISTER_BITS(FS0, FS1) | REGISTER_BITS(FS2, FS11)}},
			.float_registers = {{REGISTER_BITS(F0, F0 + 31)}},
			.plt_slot = plt_slot,
		},
	.syscalls = &syscalls_riscv64,
	.trampolines = trampolines,
	.entries = entries,
	.frame_pointer = frame_pointer,
	.decoder = &decoder_riscv,
	.returns_by_link = true,
};
