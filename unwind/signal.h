/* Signal frames, known by the bytes of their trampolines, whether or not CFI describes them. */
#pragma once

#include "arch/arch.h"

/* The trampoline that a frame stands in, or NULL. */
const struct trampoline *signal_trampoline_at(struct process *process, const struct registers *registers);

/* The address of the saved registers, for a trampoline's frame with this stack pointer. */
bool signal_context(struct process *process, const struct trampoline *trampoline, uint64_t sp, uint64_t *context);

/* Steps from the trampoline's frame to the interrupted one. */
struct step signal_step(struct process *process, const struct trampoline *trampoline, struct registers *registers);
