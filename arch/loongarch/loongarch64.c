#include "arch/arch.h"
#include "arch/loongarch/loongarch.h"
#include "arch/record.h"
#include "elf/image.h"

/* struct user_pt_regs */
static const struct register_run status_runs[] = {{RA, 31, 8, 8, 0}, {REGISTER_PC, 1, 8, ERA * 8, 0}, {0}};

/* struct sigcontext */
static const struct register_run context_runs[] = {{REGISTER_PC, 1, 8, 0, 0}, {RA, 31, 8, 16, 0}, {0}};

static const struct register_run float_runs[] = {{F0, 32, 8, 0, 0}, {0}};

static const struct register_note notes[] = {{NT_PRSTATUS, status_runs, false}, {NT_FPREGSET, float_runs, true}, {0}};

static const struct register_name register_names[] = {
	{"pc", ERA, 1, 0},
	{"ra", RA, 1, 0},
	{"tp", TP, 1, 0},
	{"sp", SP, 1, 0},
	{"a", A0, 8, 0},
	{"t", A7 + 1, 9, 0},
	{"r21", 21, 1, 0},
	{"fp", FP, 1, 0},
	{"s", FP + 1, 9, 0},
	{"badv", BAD_ADDRESS, 1, 0},
	{0},
};

static const struct trampoline trampolines[] = {
	/* li.w a7, 139; syscall 0. sp points at the siginfo, which is filled for every handler. */
	{"\x0b\x2c\x82\x03\x00\x00\x2b\x00", 8, {4}, .context_at = 304, .runs = context_runs, .has_siginfo = true},
	{0},
};

static const struct record_rows record = RECORD_ROWS(FP, RA);

static const struct row *frame_pointer(struct process *process, const struct registers *registers)
{
	return record_row(process, registers, &record);
}

/* A stub of 16 bytes begins with `pcaddu12i t3, high; ld.d t3, t3, low`. */
static uint64_t plt_slot(const struct image *image, const struct section *plt, uint64_t address)
{
	uint64_t offset = (address - plt->address) / 16 * 16;
	struct reader stub = reader_at(plt->stored, offset, image->header.encoding);
	uint32_t high = reader_u32(&stub), load = reader_u32(&stub);

	if ((high & 0xfe00001f) != 0x1c00000f || (load & 0xffc003ff) != 0x28c001ef)
		return 0;
	return plt->address + offset +
	       (uint64_t)((int64_t)signed_field(high, 24, 5) * 4096 + signed_field(load, 21, 10));
}

static const struct entry_code entries[] = {
	{"\x0b\x74\x81\x03\x00\x00\x2b\x00", 8, 0}, /* in __thread_start: li.w a7, 93; syscall 0 */
	{"\x24\x03\x80\x03\x20\x0b\x00\x40", 8, 0}, /* in __start_context: ori a0, s2, 0; beqz s2, +8 */
	{0},
};

const struct arch arch_loongarch64 = {
	.machine =
		{
			.name = "loongarch64",
			.elf_machine = EM_LOONGARCH,
			.encoding = {.word = 8},
			.register_size = 8,
			.notes = notes,
			.register_names = register_names,
			.tls = {true, .vector_at = -2},
			.thread_pointer = {NT_PRSTATUS, TP * 8, 0},
			.sp = SP,
			.has_link_register = true,
			.return_column = RA,
			.preserved = {{REGISTER_BIT(TP) | REGISTER_BITS(FP, S8) | REGISTER_BITS(FS0, FS7)}},
			.float_registers = {{REGISTER_BITS(F0, FS7)}},
			.plt_slot = plt_slot,
		},
	.syscalls = &syscalls_loongarch64,
	.trampolines = trampolines,
	.entries = entries,
	.frame_pointer = frame_pointer,
	.decoder = &decoder_loongarch,
	.returns_by_link = true,
};
