/* One step of a walk, by the first method that applies: signal trampoline, bad call, tables, code analysis, frame
 * pointer. The order is the same for every architecture. Scanning comes after all of these: see scan.h. */
#pragma once

#include "unwind/cursor.h"

/* `caller` means something only after STEP_DONE. */
struct step chain_step(struct walker *walker, const struct cursor *callee, struct cursor *caller);
