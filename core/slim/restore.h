/* The note that makes a core a slim one, and reading such a core. docs/hook.md has the note's layout. */
#pragma once

#include "core/core_file.h"

#define SLIM_NOTE_OWNER "COREWALK"

enum {
	SLIM_NOTE_TYPE = 0x534c494d, /* "SLIM". gdb acts on a note's type whoever owns it, so this is no small number */
	SLIM_LOSS_TYPE = 0x4c4f5353, /* "LOSS": its report lacked pages that a stream had let go */
	SLIM_LOSS_SIZE = 4,
	SLIM_NOTE_HEADER_SIZE = 24, /* with the padded owner */
	SLIM_NOTE_SEGMENT_SIZE = 40,
};

/* Once the segments are read: if the core is slim, gives it the segments of the whole core and bytes with that core's
 * offsets, in which what was left out is not kept. */
void slim_restore(struct core_file *core, struct process *process);
