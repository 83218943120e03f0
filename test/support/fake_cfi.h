/* Builds .eh_frame and .debug_frame entries. */
#pragma once

#include "test/support/blob.h"

/* All zeros but `version` is a CIE for x86_64: factors 1 and -8, return column 16, absolute pointers. */
struct fake_cie {
	bool debug_frame, wide;
	uint8_t version;
	const char *augmentation;
	struct bytes augmentation_data;
	struct bytes instructions;
	size_t offset; /* set by fake_cfi_cie() */
};

#define BYTES(...) ((struct bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

void fake_cfi_cie(struct blob *section, struct fake_cie *cie);

/* Begins an FDE and returns where. Add its addresses, augmentation data and instructions, then end it. */
size_t fake_cfi_begin_fde(struct blob *section, const struct fake_cie *cie);
void fake_cfi_end(struct blob *section, const struct fake_cie *cie, size_t start);

/* A whole FDE with absolute addresses. */
void fake_cfi_fde(struct blob *section, const struct fake_cie *cie, uint64_t start, uint64_t size,
		  struct bytes instructions);
