/* Where CPython keeps what a traceback needs. A version is a list of names; the offsets come from the
 * interpreter's debug information, so they hold for any architecture and any build options. */
#pragma once

#include "value/value.h"

enum python_field {
	PYTHON_FIRST_INTERPRETER, /* of _PyRuntime */
	PYTHON_NEXT_INTERPRETER,
	PYTHON_FIRST_THREAD,
	PYTHON_NEXT_THREAD,

	/* Each running call of the evaluation loop has a record among its local variables. */
	PYTHON_INNERMOST_CALL, /* of a thread */
	PYTHON_OUTER_CALL,
	PYTHON_INNERMOST_FRAME, /* of a call */

	PYTHON_OUTER_FRAME,
	PYTHON_IS_ENTRY, /* the frame is the outermost of its call */
	PYTHON_CODE,
	PYTHON_INSTRUCTION,

	PYTHON_NAME, /* of a code object */
	PYTHON_FILE,
	PYTHON_FIRST_LINE,
	PYTHON_LINE_TABLE,
	PYTHON_INSTRUCTIONS,

	PYTHON_BYTES_SIZE,
	PYTHON_BYTES_DATA,
	PYTHON_STRING_LENGTH,
	PYTHON_STRING_KIND, /* the size of a character */
	PYTHON_STRING_IS_COMPACT,
	PYTHON_STRING_IS_ASCII,
	PYTHON_ASCII_DATA,
	PYTHON_COMPACT_DATA,
	PYTHON_FIELD_COUNT
};

struct python_version {
	uint8_t major, minor;
	/* "TYPEDEF.member.member"; the typedef's name alone stands for what follows the structure. */
	const char *fields[PYTHON_FIELD_COUNT];
};

/* NULL for a version that is not described. */
const struct python_version *python_version_find(unsigned major, unsigned minor);

struct python_layout {
	struct value members[PYTHON_FIELD_COUNT]; /* of an object at the address 0 */
};

/* False if the module's debug information is missing, or lacks a field. */
bool python_layout_read(struct process *process, struct module *module, const struct python_version *version,
			struct python_layout *layout);
