/* The decoder of unwind descriptors, as in appendix B of the Itanium Software Conventions and Runtime Architecture
 * Guide. The formats differ mostly in how they pack their numbers, so each record comes out as one of a few kinds. */
#pragma once

#include "base/reader.h"

/* What a procedure can save. The first three groups are in the order of the spill area, from low addresses up. */
enum ia64_saved {
	IA64_R4,
	IA64_B1 = IA64_R4 + 4,
	IA64_F2 = IA64_B1 + 5,
	IA64_F16 = IA64_F2 + 4,
	IA64_PR = IA64_F16 + 16, /* from here to IA64_LC, in the order of the formats X1 to X4 */
	IA64_PSP,                /* the caller's sp */
	IA64_PRIUNAT,            /* the NaT bits of the general registers that this procedure spilled */
	IA64_RP,                 /* the return address */
	IA64_BSP,
	IA64_BSPSTORE,
	IA64_RNAT,
	IA64_UNAT,
	IA64_FPSR,
	IA64_PFS,
	IA64_LC,
	IA64_PRIUNAT_IN_MEMORY, /* a prologue can save it twice, at two times */
	IA64_SAVED_COUNT,
};

/* A set of them has one bit for each. */
#define IA64_BIT(saved) ((uint64_t)1 << (saved))

enum ia64_place_kind {
	IA64_UNSAVED,  /* in its own register */
	IA64_IN_GR,    /* value = r[number] */
	IA64_IN_FR,    /* value = the significand of f[number] */
	IA64_IN_BR,    /* value = b[number] */
	IA64_AT_SP,    /* value = *(sp + number) */
	IA64_AT_PSP,   /* value = *(psp + number), where number may have wrapped below zero */
	IA64_ABOVE_SP, /* value = sp + number: the psp of a fixed frame */
	IA64_NOWHERE,  /* saved, but no record says where */
};

struct ia64_place {
	enum ia64_place_kind kind;
	uint64_t number;
};

enum {
	IA64_SCRATCH_AREA = 16 /* the bytes above the caller's sp that belong to the callee */
};

enum ia64_format {
	IA64_FORMAT_R1,
	IA64_FORMAT_R2,
	IA64_FORMAT_R3,
	IA64_FORMAT_P1,
	IA64_FORMAT_P2,
	IA64_FORMAT_P3,
	IA64_FORMAT_P4,
	IA64_FORMAT_P5,
	IA64_FORMAT_P6,
	IA64_FORMAT_P7,
	IA64_FORMAT_P8,
	IA64_FORMAT_P9,
	IA64_FORMAT_P10,
	IA64_FORMAT_B1,
	IA64_FORMAT_B2,
	IA64_FORMAT_B3,
	IA64_FORMAT_B4,
	IA64_FORMAT_X1,
	IA64_FORMAT_X2,
	IA64_FORMAT_X3,
	IA64_FORMAT_X4,
	IA64_FORMAT_COUNT,
};

/* Each comment names the fields that the kind uses. The others are zero. */
enum ia64_record_kind {
	IA64_PROLOGUE,    /* of `number` slots. R2 saves `set` in consecutive registers from `place` on */
	IA64_BODY,        /* of `number` slots */
	IA64_SAVE_WHEN,   /* `saved` is saved at `time`; for psp, sp changes then */
	IA64_SAVE_WHERE,  /* `saved` goes to `place` */
	IA64_SAVE_ROW,    /* `set` goes to consecutive registers from `place` on */
	IA64_SAVE_AREA,   /* `set` goes to the spill area */
	IA64_SPILL_BASE,  /* the spill area ends at `place` */
	IA64_SPILL_MASK,  /* `mask` has two bits for each slot: it saves nothing, or the next f, r or b register */
	IA64_FIXED_FRAME, /* sp falls at `time`, and psp is then `place` */
	IA64_RETURN_LINK, /* the return address came in `place`, and not in b0 */
	IA64_ABI,         /* the frame is a special one: `number` is the ABI times 256, plus the context */
	IA64_LABEL_STATE, /* as `number` */
	IA64_COPY_STATE,  /* from the label `number` */
	IA64_EPILOGUE,    /* sp is restored `time` slots before the region's last, and 1 + `number` prologues end */
	IA64_MOVE,        /* if `predicate` is true, `saved` goes to `place` at `time`: a spill or a restore */
};

struct ia64_record {
	enum ia64_format format;
	enum ia64_record_kind kind;
	enum ia64_saved saved;
	unsigned predicate;
	uint64_t set;
	uint64_t time; /* in slots from the region's start */
	uint64_t number;
	struct ia64_place place;
	struct bytes mask;
};

/* A byte's meaning depends on the region that it is in. Start with the reader alone. */
struct ia64_decoder {
	struct reader reader;
	bool in_region, in_body;
	uint64_t region_length;
};

/* Decodes the next record. Returns NULL, or what is wrong with it: "is cut off" or "is unknown". */
const char *ia64_decode(struct ia64_decoder *decoder, struct ia64_record *record);
