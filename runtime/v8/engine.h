/* One V8, its layout, and the objects on its heap. An object is a tagged pointer, and 0 stands for a failure.
 *
 * The constants that V8 exports as v8dbg_* lag behind it. So they give little more than the numbers of types, and each
 * object that an offset leads to must have the type that is expected there. */
#pragma once

#include "runtime/managed.h"

enum v8_type {
	V8_MAP,
	V8_FUNCTION,
	V8_SHARED,
	V8_SCRIPT,
	V8_SCOPE,
	V8_DEBUG_INFO,
	V8_BYTECODE,
	V8_INTERPRETER_DATA,
	V8_CODE,
	V8_BYTES,
	V8_TRUSTED_BYTES,
	V8_ERROR,
	V8_MESSAGE,
	V8_TYPE_COUNT,
	V8_STRING,
};

enum {
	V8_WORD = 8,
	V8_ARRAY_DATA = 16, /* where the elements of any array begin */
};

/* What differs between the releases. Offsets are in bytes from an object's start. */
struct v8_layout {
	uint8_t major, minor;
	uint8_t function_shared, shared_name, shared_script, scope_variables;
	uint8_t bytecode_positions, bytecode_data;
	uint8_t code_data, code_positions, code_flags, code_size;
	uint8_t baseline_kind;                /* the two optimizing compilers have the next numbers, Maglev first */
	uint8_t literals_index, shared_index; /* in deoptimization data */
	uint8_t safepoint_count;              /* in a table of safepoints */
	uint8_t position_flag_bits;           /* below the code offset in a table of positions */
	uint8_t first_script_opcode;          /* in translations: the first of four that begin a JavaScript frame */
	const char *operand_counts;           /* of each of their opcodes, as digits */
};

struct v8 {
	struct process *process;
	struct arena *arena;
	struct module *module;
	const struct v8_layout *layout;
	uint16_t types[V8_TYPE_COUNT];
	uint64_t descriptors_start; /* in a map's array of them */
	uint64_t property_mask;     /* the bits of a descriptor that say where the value is */

	/* What the files of this folder have worked out, each private to its file. */
	struct map functions, scripts, codes, stubs, locations;
	struct bytes bytecode_sizes;
	bool sizes_sought;
	uint64_t spent; /* see managed_spend() */
};

/* NULL after a warning. */
struct v8 *v8_open(struct process *process, struct module *module);

/* NULL for a release that is not known. */
const struct v8_layout *v8_layout_of(uint64_t major, uint64_t minor);

/* The object that the word refers to, at its new place if the collector has just moved it. */
uint64_t v8_object(const struct v8 *v8, uint64_t word);

/* The same, if it has this type. */
uint64_t v8_as(const struct v8 *v8, uint64_t word, enum v8_type type);

/* Bytes of an object, as a number. */
uint64_t v8_read(const struct v8 *v8, uint64_t object, uint64_t offset, size_t size);

static inline uint64_t v8_field(const struct v8 *v8, uint64_t object, uint64_t offset)
{
	return v8_read(v8, object, offset, V8_WORD);
}

static inline bool v8_is_small_integer(uint64_t word)
{
	return !(uint32_t)word;
}

static inline int32_t v8_small_integer(uint64_t word)
{
	return (int32_t)(word >> 32);
}

/* An array's length, and the word at an index of one of objects, or 0 beyond its end. */
uint64_t v8_length(const struct v8 *v8, uint64_t array);
uint64_t v8_element(const struct v8 *v8, uint64_t array, uint64_t index);

/* A copy of an array of bytes; empty if the word is none, or it is past a limit. */
struct bytes v8_bytes(struct v8 *v8, uint64_t word);

/* Characters that lie in a row. */
struct v8_characters {
	uint64_t address, count;
	unsigned width;
};

/* False if the word is no string, or one that is in several parts. */
bool v8_flat_string(const struct v8 *v8, uint64_t word, struct v8_characters *characters);

/* The start of any string, or NULL if the word is none or is empty. */
const char *v8_text(const struct v8 *v8, uint64_t word);
