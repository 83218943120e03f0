/* Where a version of CPython keeps what fields.h lists. */
#pragma once

#include "value/value.h"

enum python_field {
#define FIELD(name, paths, description) PYTHON_##name,
#define CONSTANT(name, macro)
#include "runtime/python/fields.h"
#undef FIELD
#undef CONSTANT
	PYTHON_FIELD_COUNT
};

enum python_constant {
#define FIELD(name, paths, description)
#define CONSTANT(name, macro) PYTHON_##name,
#include "runtime/python/fields.h" /* NOLINT(readability-duplicate-include) */
#undef FIELD
#undef CONSTANT
	PYTHON_CONSTANT_COUNT
};

/* What the headers of one version say, for 64-bit little-endian machines. */
struct python_table {
	uint8_t minor;
	bool free_threaded;
	struct {
		bool exists;
		uint8_t width;   /* of a bit field, or 0 */
		uint16_t size;   /* in bytes */
		uint32_t offset; /* in bits */
	} fields[PYTHON_FIELD_COUNT];
	uint16_t stated_at[PYTHON_FIELD_COUNT]; /* where in _PyRuntime the interpreter states the offset, or 0 */
	int16_t constants[PYTHON_CONSTANT_COUNT];
};

/* The table of Python 3.`minor`, or NULL. */
const struct python_table *python_table_find(unsigned minor, bool free_threaded);

struct python_layout {
	const struct python_table *table;
	/* Of an object at the address 0. One that the version lacks has no type. */
	struct value members[PYTHON_FIELD_COUNT];
};

/* Each of these fills in a layout whose `table` is set, or returns false. */

/* From the table, and from what the _PyRuntime at the address says of itself. */
bool python_layout_from_table(struct process *process, uint64_t runtime, struct python_layout *layout);

/* From the module's debug information, which holds for any machine and any build options. */
bool python_layout_from_dwarf(struct process *process, struct module *module, struct python_layout *layout);
