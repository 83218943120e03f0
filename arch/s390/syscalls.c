#include "arch/syscall_abi.h"
#include "process/memory.h"

/* Words of pr_reg. The access registers, of 32 bits each, come before the saved r2. */
enum {
	R1 = 3,
	R2,
	R3,
	R4,
	R5,
	R6,
	R7,
	ORIG_R2_64 = 26,
	ORIG_R2_32 = 34
};

enum {
	OPCODE_SVC = 0x0a
};

static const char names_64[] =
#include "arch/s390/syscalls_64.inc"
	;
static const char names_32[] =
#include "arch/s390/syscalls_32.inc"
	;

/* A note has the call's number in its low half. Without the note, it is the operand of svc, or r1 if that is 0. */
static bool was_entered(struct process *process, const struct thread *thread, uint64_t pc, uint64_t *number,
			int64_t *result) /* NOLINT(readability-non-const-parameter) */
{
	uint8_t bytes[4];

	(void)result;
	if (thread_note(process, thread, NT_S390_SYSTEM_CALL, bytes, sizeof bytes).size == sizeof bytes) {
		*number = decode_uint(bytes + 2, 2, true);
		return *number != 0;
	}
	if (memory_read(process, pc - 2, bytes, 2) != MEMORY_PRESENT || bytes[0] != OPCODE_SVC)
		return false;
	if (bytes[1])
		*number = bytes[1];
	return true;
}

#define CONVENTION .number = R1, .result = R2, .args = {R2, R3, R4, R5, R6, R7}, .was_entered = was_entered

const struct syscall_abi syscalls_s390x = {SYSCALL_NAMES(names_64), CONVENTION, .first_saved = ORIG_R2_64};
const struct syscall_abi syscalls_s390 = {SYSCALL_NAMES(names_32), CONVENTION, .first_saved = ORIG_R2_32};
