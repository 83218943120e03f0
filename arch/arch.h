/* The descriptor of an architecture.
 *
 * To add one: make a folder, define a constant `struct arch` there, and add it to the table in arch.c.
 * docs/porting.md goes through the fields. */
#pragma once

#include "arch/syscall_abi.h"
#include "cfi/method.h"
#include "cfi/row.h"

/* The code that a signal handler returns to, known by its bytes, and the frame that the kernel left for it.
 * Offsets count from the stack pointer of the trampoline's frame. */
struct trampoline {
	const char *code; /* NULL ends the list */
	uint8_t size;
	uint8_t starts[3]; /* where its later instructions begin, if a thread that stopped there has the same sp */
	uint8_t behind;    /* so many of the bytes have run already, and moved sp */

	uint16_t context_at; /* the registers, or with `indirect` a pointer to them */
	bool indirect;
	const struct register_run *runs; /* from the context's start */

	uint16_t siginfo_at; /* room for a siginfo_t, if `has_siginfo`. Some kernels fill it only under SA_SIGINFO */
	bool has_siginfo;

	/* Optional, for a frame that may lack a siginfo: the fault that the context records. `context` is its address,
	 * after any indirection. False if it records none.
	 *
	 * On x86, arm and aarch64 the kernel copies the thread's last fault into every frame, so under an asynchronous
	 * signal the record is stale. One that the registers or the memory map contradict is dropped, but a true
	 * answer is still no proof: believe it only of a handler that went on to end the process. */
	bool (*fault)(struct process *process, uint64_t context, struct signal_info *signal);
};

/* The code that the first function of a thread or of a makecontext() coroutine returns to. A stripped C library has
 * no name for it, and often no table. */
struct entry_code {
	const char *code; /* NULL ends the list */
	uint8_t size;
	uint16_t varying; /* a bit for each byte that may differ */
};

/* For an architecture whose frames no row can describe. It replaces the whole chain of methods. */
struct stepper {
	/* Returns the state of a walk that stands at the thread's innermost frame, and corrects `registers`. */
	void *(*begin)(struct process *process, const struct thread *thread, struct registers *registers);
	/* Steps the state and `registers` to the caller by one of `methods`, and says by which. */
	struct step (*step)(void *state, unsigned methods, struct registers *registers, enum method *method);
	uint8_t bsp; /* the number in `registers` that holds the frame's backing store pointer */
	const struct trampoline *signal_frame; /* only to say where the siginfo is */
};

struct arch {
	struct machine machine;
	const struct trampoline *trampolines;

	/* Optional: the row of the frame-pointer convention for a frame, or NULL if it cannot apply. */
	const struct row *(*frame_pointer)(struct process *process, const struct registers *registers);
	bool returns_by_link; /* every return goes through the link register, so no callee's address stays in it */

	/* Optional: the row from tables of the architecture's own, or NULL. They are tried after CFI. */
	const struct row *(*table_row)(struct process *process, struct module *module, uint64_t address,
				       bool interrupted);
	enum method table_method;

	/* Optional: the row for a frame interrupted where compilers' tables are known to be wrong, or NULL. */
	const struct row *(*interrupted_row)(struct process *process, uint64_t pc);

	const struct entry_code *entries; /* optional */

	/* Optional: whether the ABI marks the frame as the outermost in a way of its own. */
	bool (*is_outermost)(struct process *process, const struct registers *registers);

	const struct syscall_abi *syscalls; /* optional */

	const struct decoder *decoder; /* optional: for code analysis */
	const struct idioms *idioms;   /* optional: for the cause */
	const struct stepper *stepper; /* optional */
};

/* For process_options.find_machine. */
const struct machine *arch_find_machine(const struct elf_header *header);

/* The whole descriptor of a core's machine, or NULL. */
static inline const struct arch *arch_of(const struct process *process)
{
	return (const struct arch *)process->machine;
}
