/* What Go's runtime does differently on each architecture. */
#pragma once

#include "process/process.h"

enum {
	NO_REGISTER = REGISTER_COUNT
};

/* Go's conventions on one architecture. Registers have their DWARF numbers. */
struct go_convention {
	uint16_t elf_machine;
	uint8_t g;             /* holds the running goroutine */
	uint8_t frame_pointer; /* if a frame saves it right below its return address */
	uint8_t vdso_sp;       /* holds sp during a call into the vDSO */
	uint8_t link_area;     /* the bytes that a frame keeps at its sp for the link register */
};

/* What a function of the runtime means for a walk. */
enum go_role {
	ORDINARY,
	INJECTED,       /* a signal handler made it look as if the interrupted code had called it */
	SIGNAL_HANDLER, /* the runtime's tracebacks end here, but ours go on */
	CALLED_FROM_C,
	CALLS_VDSO,
	/* Those that switch stacks. */
	SYSTEMSTACK,
	MORESTACK,
	MCALL,
	CALLS_C,
	CALLBACK,
	CLONE,
};

/* Assembly that C or the kernel calls builds its frame by hand. These hold once it is built. */
struct go_handmade {
	uint16_t elf_machine;
	enum go_role role;
	uint8_t uncounted;     /* bytes that the table's frame size leaves out */
	int8_t return_at;      /* from the CFA */
	uint8_t frame_pointer; /* if it lies right below that */
};

/* NULL for an architecture that is not described. */
const struct go_convention *go_convention(uint16_t elf_machine);

/* NULL unless functions with the role build their frames by hand there. */
const struct go_handmade *go_handmade_frame(uint16_t elf_machine, enum go_role role);
