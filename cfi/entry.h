/* The entries of .eh_frame and .debug_frame: CIEs and FDEs. */
#pragma once

#include "base/reader.h"

/* A section's bytes, or any stretch of memory that holds entries. */
struct cfi_section {
	struct bytes bytes;
	struct encoding encoding;
	bool is_debug_frame;
	bool has_windows;              /* as in struct machine */
	uint64_t address;              /* of the first byte, for pc-relative pointers */
	uint64_t text_base, data_base; /* for pointers relative to those */
	uint64_t bias;                 /* an address in the process less the same in these entries */

	/* Optional: the word at an address, for indirect pointers. */
	bool (*read_word)(const void *context, uint64_t address, uint64_t *value);
	const void *context;
};

struct cie {
	uint64_t code_alignment;
	int64_t data_alignment;
	uint64_t return_column;
	uint8_t address_size, segment_size;
	uint8_t pointer_encoding; /* of the addresses in its FDEs */
	bool has_augmentation_data;
	bool signal_frame;
	bool has_handlers;         /* the augmentation of its FDEs begins with the address of an LSDA */
	uint8_t handlers_encoding; /* of that address */
	struct bytes instructions;
};

struct fde {
	uint64_t start, end; /* the code that it covers, without the bias */
	const struct cfi_section *section;
	struct cie cie;
	struct bytes augmentation, instructions;
};

enum cfi_entry {
	CFI_FDE,
	CFI_OTHER,  /* a CIE or padding */
	CFI_BROKEN, /* this one cannot be used, but the next may */
	CFI_END,
};

/* Parses the entry at *offset, and moves that to the next. */
enum cfi_entry cfi_parse_entry(const struct cfi_section *section, uint64_t *offset, struct fde *fde);

/* Reads a DW_EH_PE_* pointer. The reader's bytes must lie within the section's. */
uint64_t cfi_read_pointer(const struct cfi_section *section, struct reader *reader, uint8_t encoding,
			  uint64_t function);
