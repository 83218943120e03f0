/* The first byte picks an architecture and its mode, and the next two a place. The rest is code. */
#include "test/support/fake_core.h"
#include "unwind/code.h"
#include "unwind/code_state.h"

enum {
	TEXT = 0x10000,
	HEADER_SIZE = 3,
};

static bool whole_text(struct code *code, uint64_t address, unsigned index, struct bounds *bounds)
{
	struct span text = code_text(code->process, address);

	*bounds = (struct bounds){.entry = text.start, .parts = {text}};
	return !index;
}

static void check_row(const struct row *row)
{
	if (!row)
		return;
	if ((row->cfa.kind != RULE_REGISTER && row->cfa.kind != RULE_AT_REGISTER) || row->cfa.base >= REGISTER_COUNT)
		abort();
	for (unsigned i = 0; i < row->count; i++)
		if (row->rules[i].column >= REGISTER_COUNT || row->rules[i].base >= REGISTER_COUNT)
			abort();
}

static void ask(struct code *code, struct registers registers)
{
	struct instruction_details details;
	struct call_site call;

	check_row(code_row(code, &registers));
	registers.interrupted = true;
	check_row(code_row(code, &registers));
	code_call_before(code, registers.pc, registers.alternate_mode, &call);
	code_reaches(code, TEXT, registers.alternate_mode, registers.pc);
	code_describe(code, &registers, &details);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct {
		uint16_t machine;
		struct encoding encoding;
		bool alternate_mode;
	} targets[] = {
		{EM_X86_64, {false, 8}, false},  {EM_X86_64, {false, 4}, false}, {EM_386, {false, 4}, false},
		{EM_AARCH64, {false, 8}, false}, {EM_ARM, {false, 4}, false},    {EM_ARM, {false, 4}, true},
		{EM_PPC, {true, 4}, false},      {EM_PPC64, {false, 8}, false},  {EM_RISCV, {false, 8}, false},
		{EM_S390, {true, 8}, false},     {EM_S390, {true, 4}, false},    {EM_MIPS, {true, 4}, false},
		{EM_MIPS, {false, 8}, false},    {EM_MIPS, {true, 4}, true},     {EM_LOONGARCH, {false, 8}, false},
		{EM_SPARCV9, {true, 8}, false},
	};
	struct arena arena = {0};

	if (size <= HEADER_SIZE)
		return 0;
	size_t choice = data[0] % COUNT_OF(targets), code_size = size - HEADER_SIZE;
	struct fake_core *fake = fake_core_new(&arena, targets[choice].machine, targets[choice].encoding);
	struct registers registers = {.pc = TEXT + decode_uint(data + 1, 2, false) % code_size,
				      .alternate_mode = targets[choice].alternate_mode};
	fake_core_thread(fake, 1, 0, &registers);
	blob_add(fake_core_map(fake, TEXT, code_size, PF_R | PF_X), data + HEADER_SIZE, code_size);
	struct process *process = fake_core_open(fake);
	ask(code_open(process), registers);
	struct code *with_bounds = code_open(process);
	with_bounds->bounds = whole_text;
	ask(with_bounds, registers);
	arena_free(&arena);
	return 0;
}
