/* A minidump's contexts, as the notes of a core. */
#pragma once

#include "process/state.h"

enum {
	CONTEXT_MAX_SIZE = 1232
};

struct context_layout;

/* By a context's own flags. NULL for one of another processor, or one that is cut before its general registers end. */
const struct context_layout *machines_layout(struct bytes context);

/* The header that a core of that machine has. */
struct elf_header machines_header(const struct context_layout *layout);

/* Where its distributions keep libraries. The list ends with NULL. */
const char *const *machines_library_folders(const struct context_layout *layout);

/* Sets the thread's `general` and `unknown_words`. `pointer` is the thread pointer, or 0. */
void machines_set_general(struct process *process, const struct context_layout *layout, struct bytes context,
			  uint64_t pointer, struct thread *thread);

/* The start of the note of further registers that has this type. */
struct bytes machines_note(const struct context_layout *layout, struct bytes context, uint32_t type);
