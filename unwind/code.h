/* What the machine code of the crashed process says. Every answer is "not known" for an architecture without a decoder.
 * Addresses are without the mode bit. */
#pragma once

#include "arch/arch.h"
#include "arch/decoder.h"

/* Cheap: nothing is read or decoded before a question needs it. Answers are kept. */
struct code *code_open(struct process *process);

/* The row for a frame, or NULL. It depends on the pc, `interrupted` and `alternate_mode`; and where the CFA can be had
 * from both sp and a frame pointer, on which of them is known. It does not tell an outermost frame from others. */
const struct row *code_row(struct code *code, const struct registers *registers);

/* The same, given the bounds that a runtime or a perf map has for the code, or zeros. A symbol's come first. */
const struct row *code_row_within(struct code *code, const struct registers *registers, uint64_t start, uint64_t end);

struct call_site {
	uint64_t address;    /* of the instruction */
	uint64_t target;     /* behind any PLT stub or GOT slot; 0 if not known */
	uint64_t stub;       /* the PLT stub on the way, or 0 */
	bool alternate_mode; /* of the target */
	bool never_returns;  /* by the name of the function that the stub stands for */
	bool indirect;       /* through a register or memory; `target` is then known only for a GOT slot */
};

/* Whether a call instruction ends exactly at the return address. */
bool code_call_before(struct code *code, uint64_t return_address, bool alternate_mode, struct call_site *call);

struct code_function {
	uint64_t entry;      /* for a .cold part, that of the function it belongs to, if symbols tell */
	uint64_t start, end; /* of the part that holds the address */
};

/* The function that holds an address, going by symbols and FDEs. */
bool code_function_at(struct code *code, uint64_t address, struct code_function *function);

enum code_reach {
	REACH_NO,
	REACH_YES,
	REACH_UNKNOWN, /* an indirect jump or unreadable code is in the way */
};

/* Whether a call of `entry` can come to `address`, or to the function that holds it, with no further call in progress:
 * in the function itself, in its cold part, or by tail calls. */
enum code_reach code_reaches(struct code *code, uint64_t entry, bool alternate_mode, uint64_t address);

enum code_kind {
	CODE_INVALID, /* unreadable, or no instruction */
	CODE_CALL,
	CODE_INDIRECT_CALL,
	CODE_RETURN,
	CODE_JUMP,
	CODE_INDIRECT_JUMP,
	CODE_OTHER,
};

enum code_kind code_kind_at(struct code *code, uint64_t address, bool alternate_mode);

/* One instruction, and where it leads if it is a call or a jump: behind any PLT stub or GOT slot, without the mode bit,
 * or 0 if that is not known. */
bool code_decode(struct code *code, uint64_t address, bool alternate_mode, struct instruction *instruction);
uint64_t code_target(struct code *code, const struct instruction *branch);

/* The instruction at the registers' pc. Only x86 has this. */
bool code_describe(struct code *code, const struct registers *registers, struct instruction_details *details);
