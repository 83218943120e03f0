/* aarch64 in both byte orders. Instructions are little-endian in either. */
#include "arch/arch.h"
#include "arch/fault.h"
#include "arch/idioms.h"
#include "elf/image.h"

/* DWARF numbers. */
enum {
	X0 = 0,
	X19 = 19,
	FP = 29,
	LR = 30,
	SP = 31,
	VG = 46, /* the length of a vector, in doublewords */
	V0 = 64,
	D8 = 72,
	D15 = 79
};

/* struct user_pt_regs */
static const struct register_run status_runs[] = {{X0, 32, 8, 0, 0}, {REGISTER_PC, 1, 8, 32 * 8, 0}, {0}};

/* The low halves of the vector registers. */
static const struct register_run float_runs[] = {{V0, 32, 8, 0, 16}, {0}};
static const struct register_run float_runs_be[] = {{V0, 32, 8, 8, 16}, {0}};

static const struct register_note notes[] = {{NT_PRSTATUS, status_runs, false}, {NT_FPREGSET, float_runs, true}, {0}};
static const struct register_note notes_be[] = {
	{NT_PRSTATUS, status_runs, false}, {NT_FPREGSET, float_runs_be, true}, {0}};

static const struct register_name register_names[] = {
	{"x", 0, 31, 0}, {"sp", 31, 1, 0}, {"pc", 32, 1, 0}, {"pstate", 33, 1, 0}, {0},
};

/* The note holds the masks for data and for code. Without it, as from an emulator, the bits are those that no mapping
 * of the process needs, above the 48 of the usual address space. */
static uint64_t signature_bits(struct process *process)
{
	uint8_t buffer[16];
	struct bytes masks = thread_note(process, process->threads.at, NT_ARM_PAC_MASK, buffer, sizeof buffer);
	struct reader reader = reader_at(masks, 8, process->encoding);
	uint64_t mask = reader_u64(&reader);

	if (!reader.failed)
		return mask;
	mask = UINT64_MAX << 48;
	vec_each (mapping, &process->memory.mappings)
		if (mapping->start & mask)
			return UINT64_MAX << 52;
	return mask;
}

/* Both notes begin with a struct user_sve_header. In streaming mode, the second has the registers and their length. */
static uint64_t vector_granules(const struct process *process, const struct thread *thread)
{
	enum {
		NOTE_STREAMING_SVE = 0x40b,
		LENGTH_AT = 8,
		FLAGS_AT = 12,
		HAS_VECTORS = 1,
	};
	uint8_t buffer[16];
	struct reader header = reader_at(thread_note(process, thread, NOTE_STREAMING_SVE, buffer, sizeof buffer),
					 FLAGS_AT, process->encoding);

	if (!(reader_u16(&header) & HAS_VECTORS))
		header = reader_of(thread_note(process, thread, NT_ARM_SVE, buffer, sizeof buffer), process->encoding);
	reader_seek(&header, LENGTH_AT);
	return reader_u16(&header) / 8;
}

/* struct sigcontext. Records with a magic number and a size follow the registers. */
enum {
	CONTEXT_PC = 33 * 8,
	CONTEXT_RECORDS = 288,
	CONTEXT_END = CONTEXT_RECORDS + 4096,
	RECORD_HEADER_SIZE = 8,
	ESR_MAGIC = 0x45535201,
};

static const struct register_run context_runs[] = {{X0, 32, 8, 8, 0}, {REGISTER_PC, 1, 8, CONTEXT_PC, 0}, {0}};

/* The exception syndrome register. */
enum {
	CLASS_SHIFT = 26,
	CLASS_INSTRUCTION_ABORT = 0x20,
	CLASS_PC_ALIGNMENT = 0x22,
	CLASS_DATA_ABORT = 0x24,
	SYNDROME_WRITE = 0x40,
	STATUS_MASK = 0x3f,
	STATUS_ALIGNMENT = 0x21,
};

static uint64_t read_syndrome(struct process *process, uint64_t context)
{
	uint64_t magic, size, syndrome;

	for (uint64_t at = CONTEXT_RECORDS; at < CONTEXT_END; at += size) {
		if (!memory_uint(process, context + at, 4, &magic) ||
		    !memory_uint(process, context + at + 4, 4, &size) || size < RECORD_HEADER_SIZE)
			break;
		if (magic == ESR_MAGIC && memory_word(process, context + at + RECORD_HEADER_SIZE, &syndrome))
			return syndrome;
	}
	return 0;
}

static bool accesses_memory(uint64_t instruction)
{
	return (instruction & 0x0a000000) == 0x08000000 || /* loads and stores */
	       (instruction & 0x9e000000) == 0x84000000 || /* those of SVE */
	       (instruction & 0xfff80000) == 0xd5080000;   /* cache operations */
}

static bool fault(struct process *process, uint64_t context, struct signal_info *signal)
{
	uint64_t syndrome = read_syndrome(process, context), address, pc;
	uint8_t code[4] = {0};

	if (!memory_word(process, context, &address) || !memory_word(process, context + CONTEXT_PC, &pc))
		return false;
	bool has_code = memory_read_some(process, pc, code, sizeof code) == sizeof code;
	uint64_t instruction = decode_uint(code, sizeof code, false);
	switch ((uint32_t)syndrome >> CLASS_SHIFT) {
	case CLASS_INSTRUCTION_ABORT:
		return address == pc && fault_of_access(process, address, PF_X, signal);
	case CLASS_PC_ALIGNMENT:
		return pc % 4 && fault_is(signal, SIGNAL_BUS, CODE_BUS_ADRALN, pc);
	case CLASS_DATA_ABORT:
		if (has_code && !accesses_memory(instruction))
			return false;
		if ((syndrome & STATUS_MASK) == STATUS_ALIGNMENT)
			return fault_is(signal, SIGNAL_BUS, CODE_BUS_ADRALN, address);
		return fault_of_access(process, address, syndrome & SYNDROME_WRITE ? PF_W : PF_R, signal);
	default:
		/* These leave no syndrome, but a thread can hardly stand at one for another reason. */
		if ((instruction & 0xffe0001f) == 0xd4200000) /* brk */
			return fault_is(signal, SIGNAL_TRAP, CODE_TRAP_BRKPT, pc);
		return has_code && instruction >> 16 == 0 &&
		       fault_is(signal, SIGNAL_ILL, CODE_ILL_ILLOPC, pc); /* udf */
	}
}

static const struct trampoline trampolines[] = {
	/* mov x8, #139; svc #0. sp points at the siginfo, and the ucontext follows that. */
	{"\x68\x11\x80\xd2\x01\x00\x00\xd4",
	 8,
	 {4},
	 .context_at = 304,
	 .runs = context_runs,
	 .has_siginfo = true,
	 .fault = fault},
	{0},
};

/* The record of x29 and x30 may lie anywhere in its frame. */
static const struct row *frame_pointer(struct process *process, const struct registers *registers)
{
	static const struct rule rules[] = {
		{.kind = RULE_AT_CFA, .column = FP, .offset = -16},
		{.kind = RULE_AT_CFA, .column = LR, .offset = -8},
	};
	static const struct row row = {
		.cfa = {.kind = RULE_REGISTER, .base = FP, .offset = 16},
		.return_column = LR,
		.loose_sp = true,
		.count = COUNT_OF(rules),
		.rules = rules,
	};

	(void)process;
	return register_set_has(&registers->known, FP) && registers->value[FP] % 8 == 0 ? &row : NULL;
}

/* A stub is `adrp x16, page; ldr x17, [x16, offset]; add; br`, with up to two more instructions for BTI and PAC. */
static uint64_t plt_slot(const struct image *image, const struct section *plt, uint64_t address)
{
	enum {
		MAX_STUB_SIZE = 24
	};
	const uint32_t bti = 0xd503245f;
	uint64_t offset = (address - plt->address) / 4 * 4;

	(void)image;
	for (uint64_t back = 0; back < MAX_STUB_SIZE && back <= offset; back += 4) {
		struct reader stub = reader_at(plt->stored, offset - back, (struct encoding){.big_endian = false});
		uint32_t adrp = reader_u32(&stub);
		if (adrp == bti)
			adrp = reader_u32(&stub);
		uint64_t page = (plt->address + stub.offset - 4) >> 12;
		uint32_t load = reader_u32(&stub);
		if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
			continue;
		page += (uint64_t)sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
		return (page << 12) + (uint64_t)(load >> 10 & 0xfff) * 8;
	}
	return 0;
}

static const struct entry_code entries[] = {
	/* __startcontext: nop or bti; mov x0, x19; cbnz x0, setcontext; b exit */
	{"..\x03\xd5\xe0\x03\x13\xaa..\xff\xb5...\x17", 16, 0x7303},
	{"..\x03\xd5\xe0\x03\x13\xaa..\xff\xb5...\x14", 16, 0x7303},
	{0},
};

#define ARCH(machine_name, is_big_endian, register_notes)                                                              \
	.machine = {.name = (machine_name),                                                                            \
		    .elf_machine = EM_AARCH64,                                                                         \
		    .encoding = {(is_big_endian), 8},                                                                  \
		    .register_size = 8,                                                                                \
		    .notes = (register_notes),                                                                         \
		    .register_names = register_names,                                                                  \
		    .tls = {true, .gap = 2},                                                                           \
		    .thread_pointer = {NT_ARM_TLS, 0, 0},                                                              \
		    .sp = SP,                                                                                          \
		    .has_link_register = true,                                                                         \
		    .return_column = LR,                                                                               \
		    .record_pointer = FP,                                                                              \
		    .preserved = {{REGISTER_BITS(X19, FP), REGISTER_BITS(D8, D15)}},                                   \
		    .float_registers = {{0, REGISTER_BITS(V0, V0 + 31)}},                                              \
		    .steady_register = VG,                                                                             \
		    .steady_value = vector_granules,                                                                   \
		    .foreign_code_bits = signature_bits,                                                               \
		    .fetches_by_all_bits = true,                                                                       \
		    .plt_slot = plt_slot},                                                                             \
	.syscalls = &syscalls_aarch64, .trampolines = trampolines, .entries = entries, .frame_pointer = frame_pointer, \
	.decoder = &decoder_aarch64, .idioms = &idioms_aarch64, .returns_by_link = true

const struct arch arch_aarch64 = {ARCH("aarch64", false, notes)};
const struct arch arch_aarch64_be = {ARCH("aarch64_be", true, notes_be)};
