#include "arch/arch.h"
#include "arch/fault.h"
#include "arch/sparc/sparc.h"
#include "elf/image.h"
#include "process/machines.h"

static const struct register_run status_runs[] = {{G1, 31, 8, 8, 0}, {REGISTER_PC, 1, 8, TPC * 8, 0}, {0}};

static const struct register_run float_runs[] = {{F0, 32, 4, 0, 0}, {0}};

static const struct register_note notes[] = {{NT_PRSTATUS, status_runs, false}, {NT_FPREGSET, float_runs, true}, {0}};

static const struct register_name register_names[] = {
	{"g", G1, 7, 1},
	{"o", O0, 6, 0},
	{"sp", SP, 1, 0},
	{"o7", O7, 1, 0},
	{"l", L0, 8, 0},
	{"i", I0, 6, 0},
	{"fp", FP, 1, 0},
	{"i7", I7, 1, 0},
	{"pc", TPC, 1, 0},
	{"npc", TNPC, 1, 0},
	{"state", TSTATE, 1, 0},
	{"y", Y, 1, 0},
	{0},
};

/* struct rt_signal_frame, which begins with a copy of the interrupted window */
enum {
	FRAME_SIGINFO = 192,
	FRAME_REGISTERS = 320,
	FRAME_PC = FRAME_REGISTERS + 17 * 8,
	CODE_NO_INFO = 32767,
};

static const struct register_run context_runs[] = {
	{L0, 16, 8, 0, 0},
	{G1, 15, 8, FRAME_REGISTERS + 8, 0},
	{REGISTER_PC, 1, 8, FRAME_PC, 0},
	{0},
};

static uint64_t saved_register(struct process *process, uint64_t frame, uint64_t number)
{
	uint64_t value;

	return number && memory_word(process, frame + (number < L0 ? FRAME_REGISTERS + number * 8 : (number - L0) * 8),
				     &value)
		       ? value
		       : 0;
}

/* Without SA_SIGINFO the frame has only the signal's number. The instruction gives the address of a SIGSEGV. */
static bool fault(struct process *process, uint64_t frame, struct signal_info *signal)
{
	/* By operation, without the bit for another address space. */
	const uint64_t stores = 0x000000f00000e0f0 | UINT64_C(0x5) << 0x2c, prefetch = 0x2d;
	uint64_t number, code, pc, word;

	if (!memory_uint(process, frame + FRAME_SIGINFO, 4, &number) || number != SIGNAL_SEGV ||
	    !memory_uint(process, frame + FRAME_SIGINFO + 8, 4, &code) || code != CODE_NO_INFO ||
	    !memory_word(process, frame + FRAME_PC, &pc))
		return false;
	if (!memory_is_code(process, pc))
		return fault_of_access(process, pc, PF_X, signal);
	if (!memory_uint(process, pc, 4, &word) || word >> 30 != FORMAT_MEMORY)
		return false;
	unsigned operation = sparc_operation(word) & ~0x10u;
	uint64_t address = saved_register(process, frame, bit_field(word, 18, 14));
	if (sparc_has_constant(word))
		address += (uint64_t)sign_extend(word, 13);
	else if (operation < 0x2c) /* cas compares with the second register */
		address += saved_register(process, frame, bit_field(word, 4, 0));
	return operation != prefetch &&
	       fault_of_access(process, address, stores >> operation & 1 ? PF_W : PF_R, signal);
}

static const struct trampoline trampolines[] = {
	/* mov 101, g1; ta 0x6d */
	{"\x82\x10\x20\x65\x91\xd0\x20\x6d",
	 8,
	 {4},
	 .runs = context_runs,
	 .siginfo_at = FRAME_SIGINFO,
	 .has_siginfo = true,
	 .fault = fault},
	{0},
};

/* Of a function that runs in its caller's window. */
static const struct row leaf_row = {.cfa = {.kind = RULE_REGISTER, .base = SP, .offset = STACK_BIAS},
				    .return_column = O7};

/* Whether the call in o7 leads straight to the pc, with no `save` on the way. A new window may hold any old o7. */
static bool is_in_called_leaf(struct process *process, const struct registers *registers)
{
	const uint64_t max_leaf_size = 4096;
	uint64_t call, word;

	if (!registers_get(registers, O7, &call) || !memory_uint(process, call, 4, &word) || word >> 30 != FORMAT_CALL)
		return false;
	uint64_t entry = sparc_call_target(call, word);
	if (registers->pc - entry > max_leaf_size)
		return false;
	for (uint64_t at = entry; at < registers->pc; at += 4)
		if (!memory_uint(process, at, 4, &word) || sparc_is(word, SAVE))
			return false;
	return true;
}

#define SPILLED(number)                                                                       \
	{                                                                                     \
		.kind = RULE_AT_CFA, .column = (number), .offset = (int64_t)((number)-L0) * 8 \
	}

/* Every function that makes calls has a window of its own. */
static const struct row *frame_pointer(struct process *process, const struct registers *registers)
{
	static const struct rule rules[] = {
		{.kind = RULE_REGISTER, .column = O7, .base = I7}, SPILLED(FP), SPILLED(I7)};
	static const struct row row = {.cfa = {.kind = RULE_REGISTER, .base = FP, .offset = STACK_BIAS},
				       .return_column = O7,
				       .count = COUNT_OF(rules),
				       .rules = rules};
	uint64_t fp;

	if (registers->interrupted && is_in_called_leaf(process, registers))
		return &leaf_row;
	return registers_get(registers, FP, &fp) && (fp + STACK_BIAS) % 8 == 0 ? &row : NULL;
}

/* retl; add %o7, REGISTER, REGISTER, where that is not g1. */
static bool is_pc_thunk(struct process *process, uint64_t address)
{
	const uint64_t retl_add = 0x81c3e0088003c000;
	uint64_t words;

	if (!memory_uint(process, address, 8, &words))
		return false;
	uint64_t number = bit_field(words, 4, 0);
	return number != G1 && words == (retl_add | number << 25 | number);
}

/* A call of that thunk, and behind its delay slot `mov %g1, %o7`. */
static bool is_leafs_pc_fetch(struct process *process, uint64_t address)
{
	const uint64_t g1_to_o7 = 0x9e100001;
	uint64_t word;

	return memory_uint(process, address + CALL_SIZE, 4, &word) && word == g1_to_o7 &&
	       memory_uint(process, address, 4, &word) && word >> 30 == FORMAT_CALL &&
	       is_pc_thunk(process, sparc_call_target(address, word));
}

#define LEAF_ROW_WITH_G1_AS(number)                                                                                \
	{                                                                                                          \
		.cfa = {.kind = RULE_REGISTER, .base = SP, .offset = STACK_BIAS}, .return_column = O7, .count = 1, \
		.rules = (const struct rule[])                                                                     \
		{                                                                                                  \
			{                                                                                          \
				.kind = RULE_REGISTER, .column = (number), .base = G1                              \
			}                                                                                          \
		}                                                                                                  \
	}

static const struct row thunk_row = LEAF_ROW_WITH_G1_AS(G1), fetching_row = LEAF_ROW_WITH_G1_AS(O7);

/* What the CFI does not tell. The delay slot of `return` runs in the caller's window, and compilers put stores there.
 * And glibc's system call wrappers keep their return address in g1 while they fetch the pc. */
static const struct row *interrupted_row(struct process *process, uint64_t pc)
{
	uint64_t word;

	if (is_pc_thunk(process, pc) || is_pc_thunk(process, pc - 4))
		return &thunk_row;
	if (is_leafs_pc_fetch(process, pc - 4) || is_leafs_pc_fetch(process, pc - CALL_SIZE))
		return &fetching_row;
	return memory_uint(process, pc - 4, 4, &word) && sparc_is(word, RETURN) ? &leaf_row : NULL;
}

/* The dynamic linker rewrites the stub itself. Stubs have 32 bytes, and the first four are its own. */
static uint64_t plt_slot(const struct image *image, const struct section *plt, uint64_t address)
{
	const uint64_t size = 32, first = 4, end = 32768; /* later ones have another form */
	uint64_t index = (address - plt->address) / size;

	(void)image;
	return index >= first && index < end ? plt->address + index * size : 0;
}

static const struct entry_code entries[] = {
	{"\x82\x10\x20\x01\x91\xd0\x20\x6d", 8, 0}, /* in __thread_start: mov 1, g1; ta 0x6d */
	{"\x02\xc6\x00\x04\x92\x10\x20\x01...\x00\x90\x10\x00\x18", 16,
	 0x0f00}, /* __start_context, up to its call of setcontext */
	{0},
};

const struct arch arch_sparc64 = {
	.machine =
		{
			.name = "sparc64",
			.elf_machine = EM_SPARCV9,
			.encoding = {.big_endian = true, .word = 8},
			.register_size = 8,
			.signals = &machines_bsd_signals,
			.notes = notes,
			.register_names = register_names,
			.tls = {true, .is_below = true, .vector_at = 1},
			.thread_pointer = {NT_PRSTATUS, G7 * 8, 0},
			.sp = SP,
			.stack_bias = STACK_BIAS,
			.has_link_register = true,
			.return_column = O7,
			.return_offset = CALL_SIZE,
			.has_windows = true,
			.cfa_to_sp = -STACK_BIAS,
			.preserved = {{REGISTER_BIT(G7) | REGISTER_BITS(L0, I7)}},
			.float_registers = {{REGISTER_BITS(F0, F0 + 31)}},
			.plt_slot = plt_slot,
		},
	.syscalls = &syscalls_sparc64,
	.trampolines = trampolines,
	.entries = entries,
	.frame_pointer = frame_pointer,
	.interrupted_row = interrupted_row,
	.decoder = &decoder_sparc,
};
