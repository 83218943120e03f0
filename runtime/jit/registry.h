/* What code generators have registered, and the reading of it that all interfaces share. For runtime/jit/ alone. */
#pragma once

#include "cfi/entry.h"
#include "cfi/row.h"
#include "runtime/jit/ranges.h"

enum {
	REGISTRY_MAX_ENTRIES = 1 << 21, /* of all lists together */
	REGISTRY_MAX_BYTES = 1 << 30,   /* of all the tables and objects that are read */
};

/* All zeros but for the core is empty. */
struct registry {
	struct process *process;
	struct ranges ranges; /* of struct registration */
	struct map visited;   /* the entries of lists, by address */
	uint64_t entry_count, byte_count;
};

/* The part of a list's entry that was read with the list. The rest waits until a frame lands in its code. */
struct registration {
	const struct jit_interface *interface;
	uint64_t address; /* of the entry, the FDE or the object */
	union {
		struct {
			uint64_t text_base, data_base;
		};
		struct {
			uint64_t size;
			struct module *module;
		};
	};
};

/* What a registration says of one address. Whatever it does not say stays as it was. */
struct jit_code {
	const struct row *row;
	uint64_t start, end; /* of the function, or 0 */
	const char *name;
	struct module *object; /* an ELF object with symbols and perhaps DWARF */
};

struct jit_interface {
	const char *list_name;  /* for warnings */
	bool overrides_modules; /* what it says of a module's own code counts too */
	void (*describe)(struct registry *registry, const struct range *range, uint64_t address, struct jit_code *code);
};

/* What was added first outranks what follows: the lists begin with their newest entries. */
void registry_add(struct registry *registry, uint64_t start, uint64_t end, struct registration registration);

/* Counts an entry, or bytes that are about to be read. False, with a warning, past the limit. */
bool registry_count_entry(struct registry *registry);
bool registry_count_bytes(struct registry *registry, uint64_t size);

/* Reads the words of an entry. False at a list's end; and with a warning where the entry cannot be read, or was
 * visited before. */
bool registry_visit(struct registry *registry, const struct jit_interface *interface, uint64_t address, uint64_t *words,
		    size_t count);

/* Reads `count` words, or returns false. */
bool registry_words(struct process *process, uint64_t address, uint64_t *words, size_t count);

/* An FDE that was copied from memory together with its CIE. Fill in the bases and the bias of `section`. */
struct loose_fde {
	struct cfi_section section;
	struct fde fde;
	uint8_t *buffer; /* each load reuses it */
};

/* Loads the .eh_frame entry at *address, and moves that to the next. */
enum cfi_entry registry_load_fde(struct registry *registry, uint64_t *address, struct loose_fde *loose);

/* Takes the row and the bounds from an FDE, if it covers the address. */
bool registry_use_fde(struct registry *registry, const struct fde *fde, uint64_t address, struct jit_code *code);
