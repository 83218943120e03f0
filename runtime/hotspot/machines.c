#include "runtime/hotspot/machines.h"

#include "runtime/managed.h"

/* clang-format off */
#define IN(base, offset) {base, false, offset}
#define AT(base, offset) {base, true, offset}
/* clang-format on */

enum {
	RAX = 0,
	RDX = 1,
	RBX = 3,
	RDI = 5,
	RBP = 6,
	RSP = 7,
	R11 = 11,
	R13 = 13,
	X9 = 9,
	X12 = 12,
	X13 = 13,
	X19 = 19,
	X20 = 20,
	X22 = 22,
	X29 = 29,
	X30 = 30,
	XSP = 31,
};

/* clang-format off */
#define X86_ENTRY {AT(RSP, 0), IN(RSP, 8), IN(RBP, 0)}
#define X86_PUSHED {AT(RSP, 8), IN(RSP, 16), AT(RSP, 0)}
#define ARM_ENTRY {IN(X30, 0), IN(XSP, 0), IN(X29, 0)}
/* clang-format on */

static unsigned hex_digit(char digit)
{
	return (unsigned)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

bool vm_pattern_fits(const char *pattern, struct bytes code, size_t offset)
{
	size_t before = strcspn(pattern, "|") / 2;

	if (before > offset)
		return false;
	for (size_t at = offset - before; *(pattern += *pattern == '|'); at++, pattern += 2)
		if (at >= code.size ||
		    (*pattern != '.' && code.data[at] != (hex_digit(pattern[0]) << 4 | hex_digit(pattern[1]))))
			return false;
	return true;
}

static bool contains(struct bytes code, const char *pattern)
{
	for (size_t offset = 0; offset <= code.size; offset++)
		if (vm_pattern_fits(pattern, code, offset))
			return true;
	return false;
}

static const struct vm_pattern x86_interpreter[] = {
	{"50|55488bec", {AT(RSP, 0), IN(R13, 0), IN(RBP, 0)}},
	{"5055|488bec", {AT(RSP, 8), IN(R13, 0), IN(RBP, 0)}},
	/* leave; pop r13; mov rsp, rbx; jmp r13 */
	{"c9|415d488be3", {AT(RSP, 0), IN(RBX, 0), IN(RBP, 0)}},
	{"415d|488be3", {IN(R13, 0), IN(RBX, 0), IN(RBP, 0)}},
	{"415d488be3|", {IN(R13, 0), IN(RBX, 0), IN(RBP, 0)}},
	{"415d488be34155|c3", X86_ENTRY},
	/* The same for a native method, with rdi and r11, and for an exception, with rdx. */
	{"c9|5f498be3", {AT(RSP, 0), IN(R11, 0), IN(RBP, 0)}},
	{"c95f|498be3", {IN(RDI, 0), IN(R11, 0), IN(RBP, 0)}},
	{"c95f498be3|", {IN(RDI, 0), IN(R11, 0), IN(RBP, 0)}},
	{"c9|5a488be3", {AT(RSP, 0), IN(RBX, 0), IN(RBP, 0)}},
	{"c95a|488be3", {IN(RDX, 0), IN(RBX, 0), IN(RBP, 0)}},
	{0},
};

static const struct vm_pattern x86_compiled[] = {
	{"|55488bec", X86_ENTRY},
	{"55|488bec", X86_PUSHED},
	{"4883c4..|5d", X86_PUSHED},
	{"4881c4........|5d", X86_PUSHED},
	{"|c3", X86_ENTRY},
	/* The poll for a safepoint comes when the frame is gone: cmp rsp, [r15 + N]; ja; ret */
	{"5d|493ba7", X86_ENTRY},
	{"5d|493b67", X86_ENTRY},
	{"|0f87........c3", X86_ENTRY},
	/* Until version 16: mov r10, [r15 + N]; test [r10], eax; ret */
	{"5d|4d8b97", X86_ENTRY},
	{"|418502c3", X86_ENTRY},
	{0},
};

/* push rbp; sub rsp, N. Or sub rsp, N; mov [rsp + N - 8], rbp. */
static struct vm_way x86_prologue(struct bytes done, struct vm_way whole)
{
	if (contains(done, "55488bec|"))
		return (struct vm_way){AT(RBP, 8), IN(RBP, 16), AT(RBP, 0)};
	if (!contains(done, "4883ec..|") && !contains(done, "4881ec........|"))
		return vm_pattern_fits("55|", done, done.size) ? (struct vm_way)X86_PUSHED : (struct vm_way)X86_ENTRY;
	whole.fp = (struct vm_operand)IN(RBP, 0);
	return whole;
}

static uint64_t x86_call_target(struct process *process, uint64_t return_address)
{
	uint64_t call = managed_read(process, return_address - 5, 5);

	return (call & 0xff) == 0xe8 ? return_address + (uint64_t)sign_extend(call >> 8, 32) : 0;
}

static const struct vm_pattern arm_interpreter[] = {
	/* ldp x29, x30, [sp], #16; and sp, x20, #-16; ret */
	{"fd7bc1a8|9fee7c92", {IN(X30, 0), IN(X20, 0), IN(X29, 0)}},
	{"fd7bc1a8|3f010091", {IN(X30, 0), IN(X9, 0), IN(X29, 0)}},
	{"fd7bc1a8|", {IN(X30, 0), IN(X20, 0), IN(X29, 0)}},
	{"|c0035fd6", ARM_ENTRY},
	{0},
};

static const struct vm_pattern arm_compiled[] = {
	{"|fd7bbfa9", ARM_ENTRY},
	{"fd7bbfa9|fd030091", {IN(X30, 0), IN(XSP, 16), IN(X29, 0)}},
	/* ldr x8, [x28, #N]; cmp sp, x8; b.hi; ret */
	{"|......f9ff6328eb......54c0035fd6", ARM_ENTRY},
	{"|ff6328eb......54c0035fd6", ARM_ENTRY},
	{"ff6328eb|......54c0035fd6", ARM_ENTRY},
	{"|c0035fd6", ARM_ENTRY},
	{0},
};

/* sub sp, sp, #N; stp x29, x30, [sp, #N - 16]. Or stp x29, x30, [sp, #-16]!; sub sp, sp, #N - 16. */
static struct vm_way arm_prologue(struct bytes done, struct vm_way whole)
{
	struct vm_way way = ARM_ENTRY;

	for (size_t at = 0; at + 4 <= done.size; at += 4) {
		uint32_t instruction = (uint32_t)decode_uint(done.data + at, 4, false);
		if (instruction == 0xa9bf7bfd)
			way.sp.offset = 16;
		if ((instruction & 0xff8003ff) == 0xd10003ff || (instruction & 0xffe003ff) == 0xcb2003ff)
			way.sp = whole.sp;
	}
	return way;
}

static uint64_t arm_call_target(struct process *process, uint64_t return_address)
{
	uint64_t call = managed_read(process, return_address - 4, 4);

	return call >> 26 == 0x25 ? return_address - 4 + (uint64_t)sign_extend(call, 26) * 4 : 0;
}

static const struct vm_machine machines[] = {
	{
		.elf_machine = EM_X86_64,
		.sp = RSP,
		.fp = RBP,
		.method = RBX,
		.bytecode = R13,
		.sender_sp = R13,
		.bytecode_slot = -8,
		.leaf_padding = 8,
		.at_entry = X86_ENTRY,
		.on_the_way = {{AT(RSP, 0), IN(R13, 0), IN(RBP, 0)},
			       X86_ENTRY,
			       {IN(RAX, 0), IN(R13, 0), IN(RBP, 0)},
			       {IN(RAX, 0), IN(RSP, 0), IN(RBP, 0)}},
		.makes_interpreted_frame = "5055488bec|",
		.interpreter = x86_interpreter,
		.compiled = x86_compiled,
		.in_prologue = x86_prologue,
		.call_target = x86_call_target,
	},
	{
		.elf_machine = EM_AARCH64,
		.sp = XSP,
		.fp = X29,
		.method = X12,
		.bytecode = X22,
		.sender_sp = X13,
		.bytecode_slot = -9,
		.leaf_padding = 16,
		.color_shift = 16,
		.at_entry = ARM_ENTRY,
		/* The sender's sp is in x19 from version 20 on. */
		.on_the_way = {{IN(X30, 0), IN(X13, 0), IN(X29, 0)},
			       {IN(X30, 0), IN(X19, 0), IN(X29, 0)},
			       ARM_ENTRY,
			       ARM_ENTRY},
		.makes_interpreted_frame = "fd7b..a9fd....91|",
		.until_sender_saved = 4,
		.interpreter = arm_interpreter,
		.compiled = arm_compiled,
		.in_prologue = arm_prologue,
		.call_target = arm_call_target,
	},
};

const struct vm_machine *vm_machine_of(const struct process *process)
{
	for (size_t i = 0; i < COUNT_OF(machines); i++)
		if (machines[i].elf_machine == process->header.machine && process->encoding.word == 8 &&
		    !process->encoding.big_endian)
			return &machines[i];
	return NULL;
}
