/* The descriptions of types that Go's runtime keeps for reflection. They cover its own structures, and stripping leaves
 * them alone. A type is the address of its description in the process; 0 is none, and gives nothing. */
#pragma once

#include "runtime/go/table.h"

/* Values of reflect.Kind. */
enum go_kind {
	GO_BOOL = 1,
	GO_INT,
	GO_INT64 = 6,
	GO_UINT,
	GO_UINTPTR = 12,
	GO_FLOAT32,
	GO_FLOAT64,
	GO_POINTER = 22,
	GO_STRING = 24,
	GO_STRUCT,
};

struct go_field {
	uint64_t type; /* 0 if there is no such field */
	uint64_t offset;
};

/* Searches the module for a structure such as "runtime.g". */
uint64_t go_struct_named(const struct go_table *table, const char *name);

enum go_kind go_type_kind(const struct go_table *table, uint64_t type);
uint64_t go_type_size(const struct go_table *table, uint64_t type);

/* NULL if it cannot be read, or if another module describes the type. */
const char *go_type_name(const struct go_table *table, uint64_t type);

/* What a pointer points to. */
uint64_t go_type_target(const struct go_table *table, uint64_t pointer);

struct go_field go_type_field(const struct go_table *table, uint64_t structure, const char *name);

/* A copy of the string whose pointer and length are at the address. A longer one than `limit` is cut, and ends with
 * "...". NULL if it cannot be read. */
const char *go_string_at(struct process *process, uint64_t address, size_t limit);
