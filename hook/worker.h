/* The half without privilege. One process reads the stream and holds what it kept. Its child walks the stacks, so that
 * the pages outlive a walk that fails. */
#pragma once

#include "hook/worker_state.h"

/* Reads the core from standard input, and ends by sending the outcome. The first five fields must be set. */
_Noreturn void worker_run(struct worker *worker);
