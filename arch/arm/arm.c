/* arm in both byte orders. arch/code_order.h tells that of the instructions. */
#include "arch/arm/registers.h"
#include "arch/decoder.h"

#include "arch/analysis/analyzer.h"
#include "arch/arm/armeb.h"
#include "arch/arm/exidx.h"
#include "arch/code_order.h"
#include "arch/fault.h"
#include "elf/image.h"

enum {
	CPSR_THUMB = 0x20
};

/* struct pt_regs */
static const struct register_run status_runs[] = {
	{R0, 15, 4, 0, 0},
	{REGISTER_PC, 1, 4, PC * 4, 0},
	{REGISTER_STATUS, 1, 4, 16 * 4, 0},
	{0},
};

static const struct register_run float_runs[] = {{S0, 32, 4, 0, 0}, {0}};

/* The note holds doubles, and the even single is the low half of each. */
#define SINGLES(first)                                  \
	{                                               \
		S0 + (first), 2, 4, 4 * (first) + 4, -4 \
	}
#define FOUR_DOUBLES(first) SINGLES(first), SINGLES((first) + 2), SINGLES((first) + 4), SINGLES((first) + 6)
static const struct register_run float_runs_be[] = {
	FOUR_DOUBLES(0), FOUR_DOUBLES(8), FOUR_DOUBLES(16), FOUR_DOUBLES(24), {0}};

static const struct register_note notes[] = {{NT_PRSTATUS, status_runs, false}, {NT_ARM_VFP, float_runs, true}, {0}};
static const struct register_note notes_be[] = {
	{NT_PRSTATUS, status_runs, false}, {NT_ARM_VFP, float_runs_be, true}, {0}};

static const struct register_name register_names[] = {
	{"r", 0, 13, 0}, {"sp", SP, 1, 0}, {"lr", LR, 1, 0}, {"pc", PC, 1, 0}, {"cpsr", 16, 1, 0}, {0},
};

/* struct sigcontext, which begins with trap_no */
enum {
	CONTEXT_ERROR = 4,
	CONTEXT_R0 = 12,
	CONTEXT_PC = 72,
	CONTEXT_CPSR = 76,
	CONTEXT_ADDRESS = 80,

	TRAP_UNDEFINED = 6,
	TRAP_PAGE_FAULT = 14,
	ERROR_WRITE = 1 << 11,
};

static const struct register_run context_runs[] = {
	{R0, 15, 4, CONTEXT_R0, 0},
	{REGISTER_PC, 1, 4, CONTEXT_PC, 0},
	{REGISTER_STATUS, 1, 4, CONTEXT_CPSR, 0},
	{0},
};

static bool read_code(struct process *process, uint64_t address, size_t size, uint64_t *code)
{
	uint8_t bytes[4];

	if (memory_read_some(process, address, bytes, size) != size)
		return false;
	*code = decode_uint(bytes, size, code_order_is_big(process->machine, analyzer_flags_at(process, address)));
	return true;
}

static bool is_system_call(struct process *process, uint64_t address, size_t size)
{
	uint64_t code;

	return read_code(process, address, size, &code) && code == (size == 2 ? 0xdf00 : 0xef000000);
}

static bool fault(struct process *process, uint64_t context, struct signal_info *signal)
{
	uint64_t trap, error, pc, cpsr, address;

	if (!memory_word(process, context, &trap) || !memory_word(process, context + CONTEXT_ERROR, &error) ||
	    !memory_word(process, context + CONTEXT_PC, &pc) || !memory_word(process, context + CONTEXT_CPSR, &cpsr) ||
	    !memory_word(process, context + CONTEXT_ADDRESS, &address))
		return false;
	size_t size = cpsr & CPSR_THUMB ? 2 : 4;
	if (is_system_call(process, pc, size) || is_system_call(process, pc - size, size))
		return false;
	if (trap == TRAP_UNDEFINED)
		return fault_is(signal, SIGNAL_ILL, CODE_ILL_ILLOPC, pc);
	/* An arm64 kernel gives no trap number, and no error but the write bit. */
	if (trap != TRAP_PAGE_FAULT && (trap || !(error || address || !pc)))
		return false;
	return fault_of_access(process, address, address == pc ? PF_X : error & ERROR_WRITE ? PF_W : PF_R, signal);
}

/* sp points at the ucontext, or at a siginfo before it. */
#define PLAIN_FRAME .context_at = 20, .runs = context_runs, .fault = fault
#define RT_FRAME .context_at = 148, .runs = context_runs, .has_siginfo = true

/* `mov r7, #119` or `#173`, and svc, whose operand only an old kernel would look at. */
static const struct trampoline trampolines[] = {
	/* C libraries */
	{"\x4f\xf0\x77\x07\x00\xdf", 6, {4}, PLAIN_FRAME},
	{"\x4f\xf0\xad\x07\x00\xdf", 6, {4}, RT_FRAME},
	{"\x77\x70\xa0\xe3\x00\x00\x00\xef", 8, {4}, PLAIN_FRAME},
	{"\xad\x70\xa0\xe3\x00\x00\x00\xef", 8, {4}, RT_FRAME},
	/* the same in big-endian code */
	{"\xe3\xa0\x70\x77\xef\x00\x00\x00", 8, {4}, PLAIN_FRAME},
	{"\xe3\xa0\x70\xad\xef\x00\x00\x00", 8, {4}, RT_FRAME},
	/* an arm kernel, for a handler without a restorer */
	{"\x77\x27\x00\xdf", 4, {2}, PLAIN_FRAME},
	{"\xad\x27\x00\xdf", 4, {2}, RT_FRAME},
	{"\x77\x70\xa0\xe3\x77\x00\x90\xef", 8, {4}, PLAIN_FRAME},
	{"\xad\x70\xa0\xe3\xad\x00\x90\xef", 8, {4}, RT_FRAME},
	/* an arm64 kernel */
	{"\x77\x27\x77\xdf", 4, {2}, PLAIN_FRAME},
	{"\xad\x27\xad\xdf", 4, {2}, RT_FRAME},
	{"\x77\x70\xa0\xe3\x77\x00\x00\xef", 8, {4}, PLAIN_FRAME},
	{"\xad\x70\xa0\xe3\xad\x00\x00\xef", 8, {4}, RT_FRAME},
	{0},
};

/* Whether the word at the address points behind a call: bl or blx, in either instruction set. */
static bool holds_return_address(struct process *process, uint64_t address)
{
	uint64_t target, call;

	if (!memory_word(process, address, &target) || !memory_is_code(process, target - 2))
		return false;
	if (!read_code(process, (target & process->code_mask) - 4, 4, &call))
		return true; /* the module's file is missing */
	if (target & 1)
		return (call & 0xc000f800) == 0xc000f000 || (call & 0xff870000) == 0x47800000;
	return (call & 0x0f000000) == 0x0b000000 || call >> 25 == 0x7d || (call & 0x0ffffff0) == 0x012fff30;
}

/* The three numbers are distances below the CFA: of where the pointer points, of its saved value, and of lr's. */
#define RECORD(pointer, cfa_at, pointer_at, link_at)                                                                \
	{                                                                                                           \
		.cfa = {.kind = RULE_REGISTER, .base = (pointer), .offset = (cfa_at)}, .return_column = LR,         \
		.count = (link_at) ? 2 : 1,                                                                         \
		.rules = (const struct rule[]){{.kind = RULE_AT_CFA, .column = (pointer), .offset = -(pointer_at)}, \
					       {.kind = RULE_AT_CFA, .column = LR, .offset = -(link_at)}},          \
	}

static const struct row gcc_record = RECORD(R11, 4, 8, 4), gcc_leaf_record = RECORD(R11, 4, 4, 0);
static const struct row apcs_record = RECORD(R11, 4, 16, 8);
static const struct row clang_record = RECORD(R11, 8, 8, 4), clang_thumb_record = RECORD(R7, 8, 8, 4);

/* Compilers disagree on where the frame pointer points, so the place of the return address tells the convention.
 * GCC's Thumb code has none that can be followed. */
static const struct row *frame_pointer(struct process *process, const struct registers *registers)
{
	uint64_t fp, older;

	if (!registers_get(registers, registers->alternate_mode ? R7 : R11, &fp) || fp % 4 ||
	    !memory_word(process, fp, &older))
		return NULL;
	if (registers->alternate_mode)
		return older > fp && mapping_at(process, older) == mapping_at(process, fp) &&
				       holds_return_address(process, fp + 4)
			       ? &clang_thumb_record
			       : NULL;
	if (holds_return_address(process, fp))
		return &gcc_record;
	if (memory_is_code(process, older))
		return holds_return_address(process, fp - 4) ? &apcs_record : NULL;
	if (registers->interrupted && older > fp && holds_return_address(process, older))
		return &gcc_leaf_record;
	return holds_return_address(process, fp + 4) ? &clang_record : NULL;
}

/* The operand of a data-processing instruction: a byte, rotated right. */
static uint32_t immediate(uint32_t instruction)
{
	unsigned rotation = (instruction >> 8 & 15) * 2;

	return (instruction & 0xff) >> rotation | (instruction & 0xff) << (32 - rotation) % 32;
}

/* A stub is `add ip, pc, #a`, once or twice `add ip, ip, #b`, and `ldr pc, [ip, #c]!`. */
static uint64_t plt_slot(const struct image *image, const struct section *plt, uint64_t address)
{
	enum {
		MAX_STUB_SIZE = 16,
		PC_AHEAD = 8
	};
	const uint32_t thumb_entry = 0x4778; /* bx pc */
	uint64_t offset = (address - plt->address) / 4 * 4;
	struct encoding order = {.big_endian =
					 image->header.encoding.big_endian && !(image->header.flags & EF_ARM_BE8)};

	for (uint64_t back = 0; back < MAX_STUB_SIZE && back <= offset; back += 4) {
		struct reader stub = reader_at(plt->stored, offset - back, order);
		uint32_t code = reader_u32(&stub);
		if ((code & 0xffff) == thumb_entry)
			code = reader_u32(&stub);
		if (code >> 12 != 0xe28fc)
			continue;
		uint32_t slot = (uint32_t)(plt->address + stub.offset - 4 + PC_AHEAD) + immediate(code);
		for (code = reader_u32(&stub); code >> 12 == 0xe28cc; code = reader_u32(&stub))
			slot += immediate(code);
		return code >> 12 == 0xe5bcf ? slot + (code & 0xfff) : 0;
	}
	return 0;
}

static const struct entry_code entries[] = {
	{"\x4f\xf0\x01\x07\x00\xdf", 6, 0},            /* in clone: mov r7, #1; svc 0 */
	{"\x01\x70\xa0\xe3\x00\x00\x00\xef", 8, 0},    /* the same in ARM code */
	{"\xe3\xa0\x70\x01\xef\x00\x00\x00", 8, 0},    /* and in big-endian code */
	{"\x04\x00\xb0\xe1...\x1a...\xea", 12, 0x770}, /* __startcontext: movs r0, r4; bne setcontext; b exit */
	{0},
};

#define ARCH(machine_name, is_big_endian, register_notes)                                                              \
	.machine = {.name = (machine_name),                                                                            \
		    .elf_machine = EM_ARM,                                                                             \
		    .encoding = {(is_big_endian), 4},                                                                  \
		    .register_size = 4,                                                                                \
		    .notes = (register_notes),                                                                         \
		    .register_names = register_names,                                                                  \
		    .tls = {true, .gap = 2},                                                                           \
		    .sp = SP,                                                                                          \
		    .has_link_register = true,                                                                         \
		    .return_column = LR,                                                                               \
		    .preserved = {{REGISTER_BITS(R4, R11), REGISTER_BITS(S16, S31)}},                                  \
		    .float_registers = {{0, REGISTER_BITS(S0, S31)}},                                                  \
		    .mode_bit = 1,                                                                                     \
		    .mode_status_bit = CPSR_THUMB,                                                                     \
		    .plt_slot = plt_slot},                                                                             \
	.trampolines = trampolines, .entries = entries, .frame_pointer = frame_pointer, .table_row = exidx_module_row, \
	.table_method = METHOD_AT_CALLS

const struct arch arch_arm = {ARCH("arm", false, notes), .syscalls = &syscalls_arm, .decoder = &decoder_arm};
const struct arch arch_armeb = {ARCH("armeb", true, notes_be), .syscalls = &syscalls_armeb, .decoder = &decoder_armeb};
