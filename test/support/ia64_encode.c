#include "test/support/ia64_encode.h"

/* The codes of each special register's records. A code of P8 is written 0x100 higher, and -1 stands for none. */
static const struct codes {
	enum ia64_saved saved;
	int in_gr, when, at_psp, at_sp;
} special_codes[] = {
	{IA64_PSP, 0, 1, -1, 3},
	{IA64_RP, 1, 4, 5, 0x101},
	{IA64_PFS, 2, 6, 7, 0x102},
	{IA64_PR, 3, 8, 9, 0x103},
	{IA64_LC, 5, 10, 11, 0x104},
	{IA64_UNAT, 4, 12, 13, 0x105},
	{IA64_FPSR, 10, 14, 15, 0x106},
	{IA64_BSP, 8, 0x107, 0x108, 0x109},
	{IA64_BSPSTORE, 9, 0x10a, 0x10b, 0x10c},
	{IA64_RNAT, 7, 0x10d, 0x10e, 0x10f},
	{IA64_PRIUNAT, 11, 0x110, -1, -1},
	{IA64_PRIUNAT_IN_MEMORY, -1, 0x113, 0x111, 0x112},
};

static struct codes codes_of(enum ia64_saved saved)
{
	for (size_t i = 0; i < COUNT_OF(special_codes); i++)
		if (special_codes[i].saved == saved)
			return special_codes[i];
	return (struct codes){saved, -1, -1, -1, -1};
}

/* Bits from the highest down, as the specification draws them. */
struct packer {
	struct blob *blob;
	unsigned pending, used;
	bool overflow;
};

static void put(struct packer *packer, unsigned width, uint64_t value)
{
	packer->overflow |= value >> width != 0;
	while (width--) {
		packer->pending = packer->pending << 1 | (value >> width & 1);
		if (++packer->used % 8 == 0)
			blob_uint(packer->blob, packer->pending & 0xff, 1);
	}
}

static void demand(struct packer *packer, bool condition)
{
	packer->overflow |= !condition;
}

static void put_set(struct packer *packer, unsigned width, uint64_t set, enum ia64_saved first)
{
	demand(packer, set % IA64_BIT(first) == 0);
	put(packer, width, set >> first);
}

static void put_register(struct packer *packer, struct ia64_place place, enum ia64_place_kind kind)
{
	demand(packer, place.kind == kind && (kind != IA64_IN_BR || place.number < 8));
	put(packer, 7, place.number);
}

static void put_offset(struct packer *packer, struct ia64_place place)
{
	uint64_t distance = place.kind == IA64_AT_SP ? place.number : 16 - place.number;

	demand(packer, (place.kind == IA64_AT_SP || place.kind == IA64_AT_PSP) && distance % 4 == 0);
	blob_uleb(packer->blob, distance / 4);
}

static void put_abreg(struct packer *packer, enum ia64_saved saved)
{
	demand(packer, saved <= IA64_LC);
	put(packer, 2, saved < IA64_B1 ? 0 : saved < IA64_F2 ? 2 : saved < IA64_PR ? 1 : 3);
	put(packer, 5,
	    saved < IA64_B1    ? saved - IA64_R4 + 4
	    : saved < IA64_F2  ? saved - IA64_B1 + 1
	    : saved < IA64_F16 ? saved - IA64_F2 + 2
	    : saved < IA64_PR  ? saved - IA64_F16 + 16
			       : saved - IA64_PR);
}

static void put_header(struct packer *packer, const struct ia64_record *record)
{
	static const enum ia64_saved mask_bits[] = {IA64_RP, IA64_PFS, IA64_PSP, IA64_PR};

	if (record->format == IA64_FORMAT_R1) {
		put(packer, 3, record->kind == IA64_BODY);
		put(packer, 5, record->number);
		return;
	}
	if (record->format == IA64_FORMAT_R2) {
		put(packer, 5, 0x08);
		for (size_t i = 0; i < COUNT_OF(mask_bits); i++)
			put(packer, 1, record->set >> mask_bits[i] & 1);
		put_register(packer, record->place, IA64_IN_GR);
	} else {
		put(packer, 7, 0x30);
		put(packer, 1, record->kind == IA64_BODY);
	}
	blob_uleb(packer->blob, record->number);
}

static void put_p7_or_p8(struct packer *packer, const struct ia64_record *record)
{
	struct codes codes = codes_of(record->saved);
	bool timed = record->kind == IA64_SAVE_WHEN || record->kind == IA64_FIXED_FRAME;
	int code = record->kind == IA64_FIXED_FRAME   ? 0
		   : record->kind == IA64_SPILL_BASE  ? 2
		   : timed                            ? codes.when
		   : record->place.kind == IA64_AT_SP ? codes.at_sp
						      : codes.at_psp;

	if (record->format == IA64_FORMAT_P7) {
		put(packer, 4, 0xe);
		put(packer, 4, (uint64_t)code);
	} else {
		put(packer, 8, 0xf0);
		put(packer, 8, (uint64_t)(code - 0x100));
	}
	if (timed)
		blob_uleb(packer->blob, record->time);
	else
		put_offset(packer, record->place);
	if (record->kind == IA64_FIXED_FRAME) {
		demand(packer, record->place.number % 16 == 0);
		blob_uleb(packer->blob, record->place.number / 16);
	}
}

static void put_in_prologue(struct packer *packer, const struct ia64_record *record)
{
	bool link = record->kind == IA64_RETURN_LINK, general = record->set % IA64_BIT(IA64_B1) != 0;

	switch (record->format) {
	case IA64_FORMAT_P1:
		put(packer, 3, 4);
		put_set(packer, 5, record->set, IA64_B1);
		break;
	case IA64_FORMAT_P2:
		put(packer, 4, 0xa);
		put_set(packer, 5, record->set, IA64_B1);
		put_register(packer, record->place, IA64_IN_GR);
		break;
	case IA64_FORMAT_P3:
		put(packer, 5, 0x16);
		put(packer, 4, link ? 6 : (uint64_t)codes_of(record->saved).in_gr);
		put_register(packer, record->place, link ? IA64_IN_BR : IA64_IN_GR);
		break;
	case IA64_FORMAT_P4:
		put(packer, 8, 0xb8);
		blob_add(packer->blob, record->mask.data, record->mask.size);
		break;
	case IA64_FORMAT_P5:
		put(packer, 8, 0xb9);
		put_set(packer, 4, record->set % IA64_BIT(IA64_F2), IA64_R4);
		put(packer, 20, record->set >> IA64_F2);
		break;
	case IA64_FORMAT_P6:
		put(packer, 4, 0xc | general);
		put_set(packer, 4, record->set, general ? IA64_R4 : IA64_F2);
		break;
	case IA64_FORMAT_P9:
		put(packer, 12, 0xf10);
		put_set(packer, 4, record->set, IA64_R4);
		put(packer, 1, 0);
		put_register(packer, record->place, IA64_IN_GR);
		break;
	case IA64_FORMAT_P10:
		put(packer, 8, 0xff);
		put(packer, 16, record->number);
		break;
	default:
		put_p7_or_p8(packer, record);
	}
}

static void put_in_body(struct packer *packer, const struct ia64_record *record)
{
	bool copy = record->kind == IA64_COPY_STATE;

	switch (record->format) {
	case IA64_FORMAT_B1:
		put(packer, 3, 4 | copy);
		put(packer, 5, record->number);
		break;
	case IA64_FORMAT_B2:
		put(packer, 3, 6);
		put(packer, 5, record->number);
		blob_uleb(packer->blob, record->time);
		break;
	case IA64_FORMAT_B3:
		put(packer, 8, 0xe0);
		blob_uleb(packer->blob, record->time);
		blob_uleb(packer->blob, record->number);
		break;
	default:
		put(packer, 8, copy ? 0xf8 : 0xf0);
		blob_uleb(packer->blob, record->number);
	}
}

static void put_move(struct packer *packer, const struct ia64_record *record)
{
	struct ia64_place place = record->place;
	bool to_memory = record->format == IA64_FORMAT_X1 || record->format == IA64_FORMAT_X3;

	put(packer, 8, 0xf9 + record->format - IA64_FORMAT_X1);
	if (record->format >= IA64_FORMAT_X3) {
		put(packer, 2, place.kind == IA64_AT_SP ? 2 : 0);
		put(packer, 6, record->predicate);
	} else {
		demand(packer, !record->predicate);
	}
	put(packer, 1, record->format == IA64_FORMAT_X1 ? place.kind == IA64_AT_SP : place.kind == IA64_IN_BR);
	put_abreg(packer, record->saved);
	if (!to_memory) {
		demand(packer, place.kind <= IA64_IN_BR && (place.kind != IA64_IN_GR || place.number));
		put(packer, 1, place.kind == IA64_IN_FR);
		put_register(packer, place, place.kind);
	}
	blob_uleb(packer->blob, record->time);
	if (to_memory)
		put_offset(packer, place);
}

bool ia64_encode(struct blob *blob, const struct ia64_record *record)
{
	struct packer packer = {.blob = blob};
	size_t start = blob->bytes.count;

	if (record->format <= IA64_FORMAT_R3)
		put_header(&packer, record);
	else if (record->format <= IA64_FORMAT_P10)
		put_in_prologue(&packer, record);
	else if (record->format <= IA64_FORMAT_B4)
		put_in_body(&packer, record);
	else
		put_move(&packer, record);
	if (packer.overflow)
		blob->bytes.count = start;
	return !packer.overflow;
}

bool ia64_records_equal(const struct ia64_record *left, const struct ia64_record *right)
{
	return left->format == right->format && left->kind == right->kind && left->saved == right->saved &&
	       left->predicate == right->predicate && left->set == right->set && left->time == right->time &&
	       left->number == right->number && left->place.kind == right->place.kind &&
	       left->place.number == right->place.number && bytes_equal(left->mask, right->mask);
}

struct bytes ia64_encode_all(struct arena *arena, const struct ia64_record *records, size_t count)
{
	struct blob blob = {.arena = arena};

	for (size_t i = 0; i < count; i++)
		if (!ia64_encode(&blob, &records[i]))
			abort();
	return blob_contents(&blob);
}
