/* Signal frames, known by the bytes of their trampolines, whether or not CFI describes them. */
#pragma once

#include "arch/arch.h"

/* The trampoline that a frame stands in, or NULL. */
const struct trampoline *signal_trampoline_at(struct core *core, const struct registers *registers);

/* Steps from the trampoline's frame to the interrupted one. */
struct step signal_step(struct core *core, const struct trampoline *trampoline, struct registers *registers);
