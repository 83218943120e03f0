/* The encodings of Intel's APX, which Zydis 4 does not know. Its new registers are all the caller's to save, so code
 * analysis need not follow them. */
#pragma once

#include "arch/decoder.h"

enum {
	APX_MAX_SIZE = 15, /* of an instruction */
	/* The fields of an instruction that name one of the new registers. */
	APX_NEW_BASE = 0x10,
	APX_NEW_INDEX = 0x20,
	APX_NEW_REG = 0x40,
};

/* For an instruction with a REX2 prefix: writes one of the same length with REX in its place, and sets `fields`. */
bool apx_without_rex2(struct bytes code, uint8_t plain[APX_MAX_SIZE], unsigned *fields);

/* Decodes an instruction with APX's extended EVEX prefix. `numbers` has the DWARF number of each old register. */
bool apx_decode_evex(struct bytes code, const uint8_t *numbers, struct instruction *instruction);
