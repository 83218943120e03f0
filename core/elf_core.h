/* An ELF core as the source of a process. */
#pragma once

#include "core/core_file.h"

/* Reads nothing yet. */
struct process_source *elf_core_source(struct arena *arena, struct byte_source *bytes);

/* The file that the process was read from, or NULL if it has another kind of source. */
struct core_file *elf_core_file_of(const struct process *process);
