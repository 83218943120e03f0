/* One CPython in a process: its version, its checked layout, and the reading of members by that layout. */
#pragma once

#include "process/process.h"
#include "runtime/python/layout.h"

enum {
	PYTHON_MAX_RECORDS = 1 << 20,   /* interpreters and thread states together, or tasks */
	PYTHON_MAX_ENTRIES = 256 << 20, /* of dictionaries and sets, and bytes of strings and line tables, in all */
};

struct python {
	struct process *process;
	uint64_t runtime;    /* the address of _PyRuntime */
	unsigned minor;      /* of Python 3 */
	const char *version; /* "CPython 3.12.4" */
	struct python_layout layout;

	uint64_t unreadable;            /* the latest address that could not be read, or 0; whoever cares resets it */
	uint64_t spent;                 /* see python_spend() */
	struct map types, codes, reprs; /* by address */
};

/* The CPython whose evaluation loop the module holds. NULL, with a warning, unless a layout fits it. */
struct python *python_open(struct process *process, struct module *module);

static inline bool python_has(const struct python *python, enum python_field field)
{
	return python->layout.members[field].type;
}

static inline uint64_t python_address(const struct python *python, uint64_t object, enum python_field field)
{
	return object + python->layout.members[field].address;
}

static inline int python_constant(const struct python *python, enum python_constant constant)
{
	return python->layout.table->constants[constant];
}

/* These give 0 for a null object, for a member that the version lacks, and for memory that cannot be read. */
uint64_t python_get(struct python *python, uint64_t object, enum python_field field);
int64_t python_get_signed(struct python *python, uint64_t object, enum python_field field);
uint64_t python_word(struct python *python, uint64_t array, int64_t index);

/* Counts work whose amount the core decides. False, with a warning, past PYTHON_MAX_ENTRIES. */
bool python_spend(struct python *python, uint64_t amount);

/* Warns that `what` (a plural) may be missing, because the record at the address is not what it should be. */
void python_warn(struct python *python, const char *what, const char *record, uint64_t address);
