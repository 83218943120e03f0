/* What the half without privilege holds. */
#pragma once

#include "core/byte_source.h"
#include "hook/arguments.h"
#include "hook/outputs.h"
#include "process/process.h"

struct worker {
	struct arena *arena;
	const struct crash *crash;
	const struct settings *settings;
	struct outputs outputs;
	int socket;

	struct warnings warnings;
	int spool, reread; /* files in memory; see input_options */
	struct byte_source *core;
	struct process *process;
	struct bytes facts; /* see struct crashed; none if the process is gone */
	struct outcome outcome;
};
