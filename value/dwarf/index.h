/* What the units of a module declare outside functions, by name. A unit is read only when a search reaches it. */
#pragma once

#include "process/process.h"

#include <elfutils/libdw.h>

enum index_kind {
	INDEX_TYPE,
	INDEX_VARIABLE,
	INDEX_ENUMERATOR,
	INDEX_FUNCTION,
	INDEX_DESCRIBED_TYPE, /* a type by the number that leads to its runtime's description, and not by a name */
};

struct index_entry {
	Dwarf_Die die;
	Dwarf_Die parent;
	void *unit; /* the address of the entry of the unit that has or imports it */
	struct index_entry *next;
};

struct index_search {
	enum index_kind kind;
	const char *name; /* without namespaces */
	uint64_t number;  /* in its place, for INDEX_DESCRIBED_TYPE */
	bool (*accept)(struct index_entry *entry, void *context);
	void *context;

	Dwarf_Die *unit;  /* optional: read this unit, and no other that has not been read yet */
	uint64_t address; /* optional, without the bias: the variable lies there, which tells where to begin */
};

/* NULL if the module has no DWARF. */
struct index *index_open(struct process *process, struct module *module);

/* From now on, searches read no more than a few megabytes of units in all. */
void index_be_thrifty(struct index *index);

/* The first entry that the search accepts, or NULL. */
struct index_entry *index_find(struct index *index, const struct index_search *search);

/* Calls `visit` with the name of each variable and enumerator that has been read. */
void index_each_name(struct index *index, void (*visit)(void *context, const char *name), void *context);

/* The address that a variable's location consists of, or 0. */
uint64_t index_address_of(Dwarf_Die *variable);
