/* The half without privilege. One process reads the stream and holds what it kept. Its child walks the stacks, so that
 * the pages outlive a walk that fails. */
#pragma once

#include "cmd/hook/arguments.h"
#include "cmd/hook/outputs.h"
#include "core/core.h"

struct worker {
	struct arena *arena;
	const struct crash *crash;
	const struct settings *settings;
	struct outputs outputs;
	int socket;

	struct warnings warnings;
	struct core *core;
	struct bytes facts; /* see struct process; none if the process is gone */
	struct outcome outcome;
};

/* Reads the core from standard input, and ends by sending the outcome. The first five fields must be set. */
_Noreturn void worker_run(struct worker *worker);
