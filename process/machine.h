/* The data half of an architecture's descriptor: what the layers below arch/ need to know. arch/ fills it in. */
#pragma once

#include "process/registers.h"
#include "process/state.h"

struct image;
struct section;
struct signal_abi;

/* Registers with consecutive DWARF numbers, stored at even distances. A list of runs ends with a count of 0. */
struct register_run {
	uint8_t number; /* of the first; or REGISTER_PC or REGISTER_STATUS */
	uint8_t count;
	uint8_t size;    /* of each, in bytes, at most 8 */
	uint16_t offset; /* of the first */
	int16_t stride;  /* from one to the next; 0 stands for `size` */
};

/* The registers in one of a thread's notes. In NT_PRSTATUS, offsets count from pr_reg. */
struct register_note {
	uint32_t type; /* 0 ends the list */
	const struct register_run *runs;
	bool for_values; /* no walk needs these, so they are read only to show variables */
};

/* Words of pr_reg to show. With a count above 1 they are NAME<first>, NAME<first + 1> and so on. */
struct register_name {
	const char *name; /* NULL ends the list */
	uint8_t index;
	uint8_t count, first;
};

/* Where a thread's notes have its thread pointer. */
struct thread_pointer {
	uint32_t note;   /* its type, or 0 if none has it */
	uint16_t offset; /* in NT_PRSTATUS, from pr_reg */
	uint16_t bias;   /* how far the register points beyond the thread's control block */
};

/* Where thread-local variables lie, in words from the thread pointer less its bias. */
struct tls_layout {
	bool is_known;
	bool is_below;    /* the blocks end there, and the thread's descriptor begins; otherwise the reverse */
	uint8_t gap;      /* before the first block, where they lie above */
	int8_t vector_at; /* the pointer to the vector of all modules' blocks */
};

enum long_double_format {
	LONG_DOUBLE_IEEE, /* binary128, or a plain double */
	LONG_DOUBLE_X87,
	LONG_DOUBLE_PAIR, /* the sum of two doubles */
};

/* How a floating-point register holds a float. */
enum single_format {
	SINGLE_LOW,
	SINGLE_HIGH,
	SINGLE_WIDENED, /* as a double */
};

struct machine {
	const char *name;
	uint16_t elf_machine;
	struct encoding encoding;
	uint8_t register_size; /* of a general register */

	/* Optional, where two ABIs share the above: the bits of e_flags that tell them apart, and this one's. qemu-user
	 * leaves e_flags 0, so an NT_PRSTATUS of `flagged_status_size` bytes counts as having them all. */
	uint32_t flags_mask, flags;
	uint16_t flagged_status_size;

	const struct signal_abi *signals; /* optional: numbers or a siginfo_t of its own; see process/signal_abi.h */

	const struct register_note *notes;
	const struct register_name *register_names;
	struct thread_pointer thread_pointer;
	struct tls_layout tls;

	uint8_t sp;                    /* the DWARF number of the stack pointer */
	bool has_link_register;        /* a call leaves its return address in a register, and not on the stack */
	uint8_t return_column;         /* that register, or the column that CFI uses for the pc */
	int16_t cfa_to_sp;             /* the caller's sp less the CFA, where no rule gives sp */
	uint8_t record_pointer;        /* optional: a frame pointer that points at where its own function saved it */
	struct register_set preserved; /* what a callee keeps for its caller, where no rule says otherwise */

	/* Optional. `struct registers` has the true address in sp, but notes, rules and expressions one that is so much
	 * lower. */
	uint16_t stack_bias;
	uint8_t return_offset; /* optional: a function returns so far behind the address that the call left */
	bool has_windows;      /* of registers, as DW_CFA_GNU_window_save describes them */

	/* Optional: a register that CFI uses and that is the same in all of a thread's frames, and its value or 0. */
	uint8_t steady_register;
	uint64_t (*steady_value)(const struct process *process, const struct thread *thread);

	uint8_t address_bits; /* optional: an address whose higher bits are not all alike faults without being told */

	struct register_set float_registers;
	enum long_double_format long_double;
	enum single_format single;

	uint8_t mode_bit;        /* the bit of a code address that selects the alternate instruction set */
	uint8_t mode_status_bit; /* the bit of REGISTER_STATUS that does the same for an interrupted frame */
	uint8_t mode_symbol_bit; /* optional: the bit of st_other that does the same for a function */

	/* Optional: the bits of a code address that are no part of it in this process, such as a signature. */
	uint64_t (*foreign_code_bits)(struct process *process);
	bool fetches_by_all_bits; /* the processor does not ignore those bits in the pc, but faults */

	/* Optional: the address of r_debug where DT_DEBUG does not hold it, or 0. `dynamic` lies at `address`. */
	uint64_t (*debug_address)(struct process *process, struct bytes dynamic, uint64_t address);

	/* Optional: the GOT slot through which the stub at `address` in the section jumps, or 0. */
	uint64_t (*plt_slot)(const struct image *image, const struct section *plt, uint64_t address);
};

/* Sets the registers that the runs describe, as far as the bytes reach, as those of an interrupted frame.
 * Returns whether the pc was among them. */
bool machine_load_registers(const struct process *process, const struct register_run *runs, struct bytes bytes,
			    struct registers *registers);

/* A register as rules and expressions see it. */
static inline bool machine_register(const struct machine *machine, const struct registers *registers, uint64_t number,
				    uint64_t *value)
{
	if (!registers_get(registers, number, value))
		return false;
	*value -= number == machine->sp ? machine->stack_bias : 0;
	return true;
}

/* Those that a call leaves as they are. */
static inline struct register_set machine_kept_registers(const struct machine *machine)
{
	struct register_set kept = machine->preserved;

	if (machine->steady_value)
		kept.bits[machine->steady_register / 64] |= REGISTER_BIT(machine->steady_register);
	return kept;
}

/* Forgets all registers but the steady one. */
static inline void machine_forget_registers(const struct machine *machine, struct registers *registers)
{
	bool steady = machine->steady_value && register_set_has(&registers->known, machine->steady_register);

	registers->known = (struct register_set){0};
	if (steady)
		registers_set(registers, machine->steady_register, registers->value[machine->steady_register]);
}

/* How many bytes the runs span from offset 0. */
size_t machine_runs_size(const struct register_run *runs);
