/* Reads an interpreter's objects by a version's table of offsets, for 64-bit little-endian processes.
 *
 * What cannot be read is 0 or NULL, as is any field of a null object, so a chain of reads needs no check until its
 * result is held against the object's own marks. */
#pragma once

#include "symbolize/place.h"

enum {
	SCRIPT_WORD = 8,
	SCRIPT_MAX_VERSION_LENGTH = 64,
};

/* For the enumeration of an interpreter's fields. */
#define SCRIPT_FIELD_NAME(name, source) name,

/* The length of a text that ends with a NUL. */
#define SCRIPT_UP_TO_NUL UINT64_MAX

struct script_field {
	uint32_t value; /* a member's offset, or a constant */
	uint8_t size;   /* of the member; 0 if this version has no such field */
};

/* One row of the table that scripts/script-layouts makes. */
struct script_layout {
	const char *version;
	const struct script_field *fields;
};

struct script_reader {
	struct process *process;
	struct module *module; /* the interpreter's */
	const char *title;     /* "Ruby" */
	const char *language;  /* "ruby" */
	const char *version;   /* for messages; NULL if not known */

	const struct script_field *fields; /* NULL until a layout is chosen */
	uint64_t reads_left;
	struct map texts, joined, locations, functions;
};

/* Takes the layout whose version is `key`, which may be NULL. If there is none, it adds a warning. */
bool script_choose_layout(struct script_reader *reader, const struct script_layout *layouts, size_t count,
			  const char *key);

/* Adds the warning that there are no frames, since this build of the interpreter `why`: "has no threads". */
void script_refuse(const struct script_reader *reader, const char *why);

/* The same for objects that do not bear the layout out. */
void script_misfit(const struct script_reader *reader);

static inline bool script_has(const struct script_reader *reader, unsigned field)
{
	return reader->fields[field].size;
}

/* A constant, or a member's offset. */
static inline uint64_t script_number(const struct script_reader *reader, unsigned field)
{
	return reader->fields[field].value;
}

/* Whether a set of opcodes has this one. The set takes three fields in a row. */
bool script_set_has(const struct script_reader *reader, unsigned first_field, uint64_t opcode);

/* A loop whose count comes from the process must also end when this is false. */
static inline bool script_may_read(const struct script_reader *reader)
{
	return reader->reads_left;
}

uint64_t script_uint(struct script_reader *reader, uint64_t address, size_t size);

static inline uint64_t script_word(struct script_reader *reader, uint64_t address)
{
	return script_uint(reader, address, SCRIPT_WORD);
}

static inline uint64_t script_get(struct script_reader *reader, uint64_t object, unsigned field)
{
	const struct script_field *member = &reader->fields[field];

	return object && member->size ? script_uint(reader, object + member->value, member->size) : 0;
}

/* The text up to its length or its first NUL. One address always gives the same pointer. */
const char *script_text(struct script_reader *reader, uint64_t address, uint64_t length);

/* "FIRST::SECOND", or the second alone without a first. The same pointers give the same pointer. */
const char *script_qualify(struct script_reader *reader, const char *first, const char *second);

/* The same arguments give the same pointer, which is what folding goes by. */
const struct location *script_location(struct script_reader *reader, const char *function, const char *file,
				       uint64_t line);

/* Finds a circle in a linked list. All zeros is the start. */
struct script_chain {
	uint64_t landmark, length;
	bool circular;
};

/* Whether to go on with this link: it is not null, and the list has not been seen to go round. */
bool script_chain_follows(struct script_chain *chain, uint64_t link);
