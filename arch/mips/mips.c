/* MIPS: the ABIs o32, n32 and n64, each in both byte orders. */
#include "arch/mips/mips.h"

#include "arch/arch.h"
#include "arch/fault.h"

enum {
	N32_STATUS_SIZE = 440,
	SYMBOL_COMPRESSED = 0x80, /* in st_other: MIPS16 or microMIPS */
	MAX_START_SIZE = 128,     /* of the code at the entry point */
};

/* clang-format off */
static const struct signal_abi signals = {.irix_siginfo = true, .common = {
	[7] = SIGNAL_EMT, [10] = SIGNAL_BUS, [12] = SIGNAL_SYS, [16] = SIGNAL_USR1, [17] = SIGNAL_USR2,
	[18] = SIGNAL_CHLD, [19] = SIGNAL_PWR, [20] = SIGNAL_WINCH, [21] = SIGNAL_URG, [22] = SIGNAL_IO,
	[23] = SIGNAL_STOP, [24] = SIGNAL_TSTP, [25] = SIGNAL_CONT, [26] = SIGNAL_TTIN, [27] = SIGNAL_TTOU,
	[28] = SIGNAL_VTALRM, [29] = SIGNAL_PROF, [30] = SIGNAL_XCPU, [31] = SIGNAL_XFSZ,
}};

/* The lowest bit of the pc selects MIPS16 or microMIPS. */
#define RUNS(size, pc_at, zero_at, stride) \
	{{REGISTER_PC, 1, size, pc_at, 0}, {REGISTER_STATUS, 1, size, pc_at, 0}, {1, 31, size, (zero_at) + (stride), stride}, {0}}

#define NAMES(zero, ...) { \
	{"pc", (zero) + 34, 1, 0}, {"at", (zero) + 1, 1, 0}, {"v", (zero) + V0, 2, 0}, __VA_ARGS__, \
	{"s", (zero) + S0, 8, 0}, {"t", (zero) + T9 - 1, 2, 8}, {"gp", (zero) + GP, 1, 0}, {"sp", (zero) + SP, 1, 0}, \
	{"s8", (zero) + S8, 1, 0}, {"ra", (zero) + RA, 1, 0}, {"lo", (zero) + 32, 1, 0}, {"hi", (zero) + 33, 1, 0}, \
	{"badvaddr", (zero) + 35, 1, 0}, {"status", (zero) + 36, 1, 0}, {"cause", (zero) + 37, 1, 0}, {0}}
/* clang-format on */

static const struct register_run status_o32[] = RUNS(4, (O32_PADDING + 34) * 4, O32_PADDING * 4, 4);
static const struct register_run status_64[] = RUNS(8, 34 * 8, 0, 8);
static const struct register_run float_runs[] = {{F0, 32, 8, 0, 0}, {0}};

/* In o32 a double may lie in one register or in two, and the note does not say which. */
static const struct register_note notes_o32[] = {{NT_PRSTATUS, status_o32, false}, {0}};
static const struct register_note notes_64[] = {{NT_PRSTATUS, status_64, false}, {NT_FPREGSET, float_runs, true}, {0}};

static const struct register_name names_o32[] =
	NAMES(O32_PADDING, {"a", O32_PADDING + A0, 4, 0}, {"t", O32_PADDING + A3 + 1, 8, 0});
static const struct register_name names_64[] = NAMES(0, {"a", A0, 8, 0}, {"t", A0 + 8, 4, 0});

/* struct sigcontext. That of o32 has 8 bytes for each register too. */
static const struct register_run context_o32_le[] = RUNS(4, 8, 16, 8);
static const struct register_run context_o32_be[] = RUNS(4, 12, 20, 8);
static const struct register_run context_64[] = RUNS(8, 576, 0, 8);

/* The context says nothing of a fault, so this is what the instruction at its pc would do. */
static bool fault_o32(struct process *process, uint64_t context, struct signal_info *signal)
{
	const struct register_run *runs = process->encoding.big_endian ? context_o32_be : context_o32_le;
	uint8_t saved[16 + 32 * 8], bytes[8];
	struct registers registers = {0};
	struct instruction_details details = {0};

	if (memory_read(process, context, saved, sizeof saved) != MEMORY_PRESENT)
		return false;
	machine_load_registers(process, runs, (struct bytes){saved, sizeof saved}, &registers);
	if (!memory_is_code(process, registers.pc))
		return fault_of_access(process, registers.pc, PF_X, signal);
	struct encoded code = {.bytes = {bytes, memory_read_some(process, registers.pc, bytes, sizeof bytes)},
			       .address = registers.pc,
			       .machine = process->machine};
	/* An address of the kernel's raises another signal. */
	return mips_describe(&code, &registers, &details) && details.address <= INT32_MAX &&
	       fault_of_access(process, details.address, details.writes ? PF_W : PF_R, signal);
}

#define LE(a, b, c, d) d c b a
#define BE(a, b, c, d) a b c d

/* li v0, NUMBER; syscall */
#define SYSTEM_CALL(order, high, low) order("\x24", "\x02", high, low) order("\x00", "\x00", "\x00", "\x0c")
#define WITH_SIGINFO(at, context_runs) .context_at = (at), .runs = (context_runs), .siginfo_at = 24, .has_siginfo = true

#define TRAMPOLINES_O32(order, context_runs)                                                           \
	{                                                                                              \
		{SYSTEM_CALL(order, "\x10", "\x17"),                                                   \
		 8,                                                                                    \
		 {4},                                                                                  \
		 .context_at = 24,                                                                     \
		 .runs = (context_runs),                                                               \
		 .fault = fault_o32},                                                                  \
			{SYSTEM_CALL(order, "\x10", "\x61"), 8, {4}, WITH_SIGINFO(176, context_runs)}, \
		{                                                                                      \
			0                                                                              \
		}                                                                                      \
	}

#define TRAMPOLINES_64(code, at)                              \
	{                                                     \
		{code, 8, {4}, WITH_SIGINFO(at, context_64)}, \
		{                                             \
			0                                     \
		}                                             \
	}

static const struct trampoline trampolines_o32_le[] = TRAMPOLINES_O32(LE, context_o32_le);
static const struct trampoline trampolines_o32_be[] = TRAMPOLINES_O32(BE, context_o32_be);
static const struct trampoline trampolines_n32_le[] = TRAMPOLINES_64(SYSTEM_CALL(LE, "\x18", "\x43"), 176);
static const struct trampoline trampolines_n32_be[] = TRAMPOLINES_64(SYSTEM_CALL(BE, "\x18", "\x43"), 176);
static const struct trampoline trampolines_n64_le[] = TRAMPOLINES_64(SYSTEM_CALL(LE, "\x14", "\x5b"), 192);
static const struct trampoline trampolines_n64_be[] = TRAMPOLINES_64(SYSTEM_CALL(BE, "\x14", "\x5b"), 192);

/* In glibc. The end of a thread is `move a0, v0` and the system call exit, which in o32 follow `lw gp, 28(sp)`. That of
 * a coroutine is `move gp, s1; beqz s0, ...; move a0, zero`. */
#define EXIT(order, high, low) order("\x00", "\x40", "\x20", "\x25") SYSTEM_CALL(order, high, low)
#define ENTRIES(order, varying)                                                                      \
	{                                                                                            \
		{order("\x8f", "\xbc", "\x00", "\x1c") EXIT(order, "\x0f", "\xa1"), 16, 0},          \
			{EXIT(order, "\x13", "\xc2"), 12, 0}, {EXIT(order, "\x17", "\xaa"), 12, 0},  \
			{order("\x02", "\x20", "\xe0", "\x25") order("\x12", "\x00", "\x00", "\x06") \
				 order("\x00", "\x00", "\x20", "\x25"),                              \
			 12, varying},                                                               \
		{                                                                                    \
			0                                                                            \
		}                                                                                    \
	}

static const struct entry_code entries_le[] = ENTRIES(LE, 1 << 4);
static const struct entry_code entries_be[] = ENTRIES(BE, 1 << 7);

/* The entry point's code is longer here than elsewhere. Nothing in it returns. */
static bool is_outermost(struct process *process, const struct registers *registers)
{
	uint64_t entry = process_auxv(process, AT_ENTRY), word;

	if (!entry || entry % 4 || registers->pc - entry > MAX_START_SIZE)
		return false;
	for (uint64_t at = entry; at < registers->pc; at += 4)
		if (!memory_uint(process, at, 4, &word) || word == WORD_RETURN || word == WORD_HALT)
			return false;
	return true;
}

/* The dynamic section is read-only, so the dynamic linker leaves the address of r_debug in a word that it names. */
static uint64_t debug_address(struct process *process, struct bytes dynamic, uint64_t address)
{
	struct reader reader = reader_of(dynamic, process->encoding);
	uint64_t place = elf_dynamic_value(reader, DT_MIPS_RLD_MAP), debug;

	for (uint64_t tag; (tag = reader_word(&reader)) != DT_NULL; address += (uint64_t)2 * process->encoding.word) {
		uint64_t value = reader_word(&reader);
		if (tag == DT_MIPS_RLD_MAP_REL)
			place = (address + value) & word_mask(process->encoding);
	}
	return place && memory_word(process, place, &debug) ? debug : 0;
}

/* A division never faults: the compiler adds a trap, and only for a divisor of zero. */
static bool divisor(struct process *process, const struct registers *registers,
		    const struct instruction_details *details, uint64_t *value)
{
	(void)process, (void)registers, (void)details;
	*value = 0;
	return true;
}

static const struct idioms idioms = {.divisor = divisor};

#define CALLEE_SAVED (REGISTER_BITS(S0, S7) | REGISTER_BITS(S8, S8))
#define EVEN_BITS UINT64_C(0x5555555555555555)

#define MACHINE_32(abi_flags) \
	.flags_mask = EF_MIPS_ABI2, .flags = (abi_flags), .flagged_status_size = N32_STATUS_SIZE, .address_bits = 32
#define MACHINE_64(saved_floats)                                           \
	.register_size = 8, .notes = notes_64, .register_names = names_64, \
	.preserved = {{CALLEE_SAVED | REGISTER_BITS(GP, GP) | (saved_floats)}}

#define MACHINE_o32                                                                         \
	MACHINE_32(0), .register_size = 4, .notes = notes_o32, .register_names = names_o32, \
		       .preserved = {{CALLEE_SAVED}}
#define MACHINE_n32 MACHINE_32(EF_MIPS_ABI2), MACHINE_64(REGISTER_BITS(F0 + 20, F0 + 31) & EVEN_BITS)
#define MACHINE_n64 MACHINE_64(REGISTER_BITS(F0 + 24, F0 + 31)), .address_bits = 49

#define MIPS(machine_name, abi, word_size, order, is_big)                                                              \
	{                                                                                                              \
		.machine = {.name = (machine_name),                                                                    \
			    .elf_machine = EM_MIPS,                                                                    \
			    .encoding = {.big_endian = (is_big), .word = (word_size)},                                 \
			    MACHINE_##abi,                                                                             \
			    .signals = &signals,                                                                       \
			    .tls = {true, .vector_at = -2},                                                            \
			    .sp = SP,                                                                                  \
			    .has_link_register = true,                                                                 \
			    .return_column = RA,                                                                       \
			    .float_registers = {{REGISTER_BITS(F0, F0 + 31)}},                                         \
			    .mode_bit = 1,                                                                             \
			    .mode_status_bit = 1,                                                                      \
			    .mode_symbol_bit = SYMBOL_COMPRESSED,                                                      \
			    .debug_address = debug_address},                                                           \
		.trampolines = trampolines_##abi##_##order, .entries = entries_##order, .is_outermost = is_outermost,  \
		.syscalls = &syscalls_mips_##abi, .decoder = &decoder_mips, .idioms = &idioms, .returns_by_link = true \
	}

/* Named as Debian names them. */
const struct arch arch_mips[] = {
	MIPS("mips", o32, 4, be, true),       MIPS("mipsel", o32, 4, le, false), MIPS("mipsn32", n32, 4, be, true),
	MIPS("mipsn32el", n32, 4, le, false), MIPS("mips64", n64, 8, be, true),  MIPS("mips64el", n64, 8, le, false),
};
