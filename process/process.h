/* A process that can be asked about its threads, memory and modules, wherever it is read from. */
#pragma once

#include "process/machine.h"
#include "process/memory.h"
#include "process/module.h"
#include "process/stacks.h"
#include "process/thread.h"

struct process_options {
	machine_finder *find_machine;
	struct locator *locator; /* or NULL */
	bool record_pages;       /* see memory.served */
};

/* Has the source describe the process, and maps its modules. Returns NULL after an error. */
struct process *process_open(struct arena *arena, struct process_source *source, const struct process_options *options,
			     struct warnings *warnings, struct error *error);

/* For a source: the header gives the machine, the encoding and the flags. */
void process_set_machine(struct process *process, const struct elf_header *header);
