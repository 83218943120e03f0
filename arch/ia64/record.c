#include "arch/ia64/record.h"

#include "base/arena.h"

/* What the number in a record of format P7 or P8 is. */
enum operand {
	RESERVED,
	WHEN,
	SP_OFFSET,
	PSP_OFFSET,
};

struct meaning {
	enum ia64_saved saved;
	enum operand operand;
};

/* Codes 0 and 2 are no saves. */
static const struct meaning p7_meanings[16] = {
	[1] = {IA64_PSP, WHEN},       [3] = {IA64_PSP, SP_OFFSET},    [4] = {IA64_RP, WHEN},
	[5] = {IA64_RP, PSP_OFFSET},  [6] = {IA64_PFS, WHEN},         [7] = {IA64_PFS, PSP_OFFSET},
	[8] = {IA64_PR, WHEN},        [9] = {IA64_PR, PSP_OFFSET},    [10] = {IA64_LC, WHEN},
	[11] = {IA64_LC, PSP_OFFSET}, [12] = {IA64_UNAT, WHEN},       [13] = {IA64_UNAT, PSP_OFFSET},
	[14] = {IA64_FPSR, WHEN},     [15] = {IA64_FPSR, PSP_OFFSET},
};

static const struct meaning p8_meanings[] = {
	[1] = {IA64_RP, SP_OFFSET},
	[2] = {IA64_PFS, SP_OFFSET},
	[3] = {IA64_PR, SP_OFFSET},
	[4] = {IA64_LC, SP_OFFSET},
	[5] = {IA64_UNAT, SP_OFFSET},
	[6] = {IA64_FPSR, SP_OFFSET},
	[7] = {IA64_BSP, WHEN},
	[8] = {IA64_BSP, PSP_OFFSET},
	[9] = {IA64_BSP, SP_OFFSET},
	[10] = {IA64_BSPSTORE, WHEN},
	[11] = {IA64_BSPSTORE, PSP_OFFSET},
	[12] = {IA64_BSPSTORE, SP_OFFSET},
	[13] = {IA64_RNAT, WHEN},
	[14] = {IA64_RNAT, PSP_OFFSET},
	[15] = {IA64_RNAT, SP_OFFSET},
	[16] = {IA64_PRIUNAT, WHEN},
	[17] = {IA64_PRIUNAT_IN_MEMORY, PSP_OFFSET},
	[18] = {IA64_PRIUNAT_IN_MEMORY, SP_OFFSET},
	[19] = {IA64_PRIUNAT_IN_MEMORY, WHEN},
};

enum {
	P3_RP_BR = 6,
	BRANCH_REGISTERS = 8,
};

static const enum ia64_saved p3_saved[] = {IA64_PSP, IA64_RP,   IA64_PFS, IA64_PR,       IA64_UNAT, IA64_LC,
					   IA64_RP,  IA64_RNAT, IA64_BSP, IA64_BSPSTORE, IA64_FPSR, IA64_PRIUNAT};

/* Returns true, for a record that is known. */
static bool name(struct ia64_record *record, enum ia64_format format, enum ia64_record_kind kind)
{
	record->format = format;
	record->kind = kind;
	return true;
}

/* Offsets count in 4 bytes: up from sp, or down from the top of the scratch area. */
static struct ia64_place read_offset(struct reader *reader, bool from_sp)
{
	uint64_t distance = 4 * reader_uleb(reader);

	return from_sp ? (struct ia64_place){IA64_AT_SP, distance}
		       : (struct ia64_place){IA64_AT_PSP, IA64_SCRATCH_AREA - distance};
}

/* R2, P2 and P3 end with a general register in 7 bits. Returns the field before it, which begins in the first byte. */
static unsigned read_field_and_gr(struct reader *reader, unsigned high_bits, struct ia64_record *record)
{
	uint8_t byte = reader_u8(reader);

	record->place = (struct ia64_place){IA64_IN_GR, byte & 0x7fu};
	return high_bits << 1 | byte >> 7;
}

static bool decode_header(struct reader *reader, uint8_t code, struct ia64_record *record)
{
	static const enum ia64_saved r2_bits[] = {IA64_PR, IA64_PSP, IA64_PFS, IA64_RP};

	if (code < 0x40) {
		record->number = code & 0x1fu;
		return name(record, IA64_FORMAT_R1, code & 0x20 ? IA64_BODY : IA64_PROLOGUE);
	}
	if (code < 0x48) {
		unsigned mask = read_field_and_gr(reader, code & 7u, record);
		for (size_t i = 0; i < COUNT_OF(r2_bits); i++)
			record->set |= (uint64_t)(mask >> i & 1) << r2_bits[i];
		record->number = reader_uleb(reader);
		return name(record, IA64_FORMAT_R2, IA64_PROLOGUE);
	}
	if (code != 0x60 && code != 0x61)
		return false;
	record->number = reader_uleb(reader);
	return name(record, IA64_FORMAT_R3, code & 1 ? IA64_BODY : IA64_PROLOGUE);
}

static bool decode_p3(struct reader *reader, uint8_t code, struct ia64_record *record)
{
	unsigned which = read_field_and_gr(reader, code & 7u, record);

	if (which == P3_RP_BR) {
		record->place.kind = IA64_IN_BR;
		return record->place.number < BRANCH_REGISTERS && name(record, IA64_FORMAT_P3, IA64_RETURN_LINK);
	}
	if (which >= COUNT_OF(p3_saved))
		return false;
	record->saved = p3_saved[which];
	return name(record, IA64_FORMAT_P3, IA64_SAVE_WHERE);
}

static bool decode_p5(struct reader *reader, struct ia64_record *record)
{
	uint64_t masks = 0;

	for (int i = 0; i < 3; i++)
		masks = masks << 8 | reader_u8(reader);
	record->set = masks >> 20 << IA64_R4 | (masks & 0xfffff) << IA64_F2;
	return name(record, IA64_FORMAT_P5, IA64_SAVE_AREA);
}

static bool decode_save(struct reader *reader, enum ia64_format format, struct meaning meaning,
			struct ia64_record *record)
{
	record->saved = meaning.saved;
	if (meaning.operand == RESERVED)
		return false;
	if (meaning.operand == WHEN) {
		record->time = reader_uleb(reader);
		return name(record, format, IA64_SAVE_WHEN);
	}
	record->place = read_offset(reader, meaning.operand == SP_OFFSET);
	return name(record, format, IA64_SAVE_WHERE);
}

static bool decode_p7(struct reader *reader, uint8_t code, struct ia64_record *record)
{
	switch (code) {
	case 0xe0:
		record->time = reader_uleb(reader);
		record->place = (struct ia64_place){IA64_ABOVE_SP, 16 * reader_uleb(reader)};
		return name(record, IA64_FORMAT_P7, IA64_FIXED_FRAME);
	case 0xe2:
		record->place = read_offset(reader, false);
		return name(record, IA64_FORMAT_P7, IA64_SPILL_BASE);
	default:
		return decode_save(reader, IA64_FORMAT_P7, p7_meanings[code & 0xf], record);
	}
}

static bool decode_p8(struct reader *reader, struct ia64_record *record)
{
	uint8_t which = reader_u8(reader);

	return which < COUNT_OF(p8_meanings) && decode_save(reader, IA64_FORMAT_P8, p8_meanings[which], record);
}

static bool decode_in_prologue(struct ia64_decoder *decoder, uint8_t code, struct ia64_record *record)
{
	struct reader *reader = &decoder->reader;

	switch (code) {
	case 0x80 ... 0x9f:
		record->set = (uint64_t)(code & 0x1f) << IA64_B1;
		return name(record, IA64_FORMAT_P1, IA64_SAVE_AREA);
	case 0xa0 ... 0xaf:
		record->set = (uint64_t)read_field_and_gr(reader, code & 0xfu, record) << IA64_B1;
		return name(record, IA64_FORMAT_P2, IA64_SAVE_ROW);
	case 0xb0 ... 0xb7:
		return decode_p3(reader, code, record);
	case 0xb8:
		record->mask = reader_bytes(reader, decoder->region_length / 4 + (decoder->region_length % 4 != 0));
		return name(record, IA64_FORMAT_P4, IA64_SPILL_MASK);
	case 0xb9:
		return decode_p5(reader, record);
	case 0xc0 ... 0xdf:
		record->set = (uint64_t)(code & 0xf) << (code & 0x10 ? IA64_R4 : IA64_F2);
		return name(record, IA64_FORMAT_P6, IA64_SAVE_AREA);
	case 0xe0 ... 0xef:
		return decode_p7(reader, code, record);
	case 0xf0:
		return decode_p8(reader, record);
	case 0xf1:
		record->set = (uint64_t)(reader_u8(reader) & 0xf) << IA64_R4;
		record->place = (struct ia64_place){IA64_IN_GR, reader_u8(reader) & 0x7fu};
		return name(record, IA64_FORMAT_P9, IA64_SAVE_ROW);
	case 0xff:
		record->number = (uint64_t)reader_u8(reader) << 8;
		record->number |= reader_u8(reader);
		return name(record, IA64_FORMAT_P10, IA64_ABI);
	default:
		return false;
	}
}

static bool decode_in_body(struct reader *reader, uint8_t code, struct ia64_record *record)
{
	switch (code) {
	case 0x80 ... 0xbf:
		record->number = code & 0x1fu;
		return name(record, IA64_FORMAT_B1, code & 0x20 ? IA64_COPY_STATE : IA64_LABEL_STATE);
	case 0xc0 ... 0xdf:
		record->time = reader_uleb(reader);
		record->number = code & 0x1fu;
		return name(record, IA64_FORMAT_B2, IA64_EPILOGUE);
	case 0xe0:
		record->time = reader_uleb(reader);
		record->number = reader_uleb(reader);
		return name(record, IA64_FORMAT_B3, IA64_EPILOGUE);
	case 0xf0:
	case 0xf8:
		record->number = reader_uleb(reader);
		return name(record, IA64_FORMAT_B4, code & 8 ? IA64_COPY_STATE : IA64_LABEL_STATE);
	default:
		return false;
	}
}

/* The low 7 bits of the byte are a register file and a number in it. */
static bool decode_saved(uint8_t byte, enum ia64_saved *saved)
{
	static const struct {
		uint8_t first, last;
		enum ia64_saved saved;
	} ranges[] = {
		{0x04, 0x07, IA64_R4}, {0x22, 0x25, IA64_F2}, {0x30, 0x3f, IA64_F16},
		{0x41, 0x45, IA64_B1}, {0x60, 0x6a, IA64_PR},
	};
	unsigned code = byte & 0x7fu;

	for (size_t i = 0; i < COUNT_OF(ranges); i++) {
		if (code >= ranges[i].first && code <= ranges[i].last) {
			*saved = ranges[i].saved + code - ranges[i].first;
			return true;
		}
	}
	return false;
}

/* The top bits of the two bytes choose the register file. The target r0 stands for a restore. */
static bool decode_target(uint8_t source, uint8_t target, struct ia64_place *place)
{
	place->number = target & 0x7fu;
	if (source & 0x80) {
		place->kind = IA64_IN_BR;
		return target < BRANCH_REGISTERS;
	}
	place->kind = target & 0x80 ? IA64_IN_FR : target ? IA64_IN_GR : IA64_UNSAVED;
	return true;
}

/* X3 and X4 are X1 and X2 behind a byte that holds the predicate. */
static bool decode_move(struct reader *reader, enum ia64_format format, struct ia64_record *record)
{
	bool predicated = format >= IA64_FORMAT_X3;
	uint8_t first = reader_u8(reader), source = predicated ? reader_u8(reader) : first;

	record->predicate = predicated ? first & 0x3fu : 0;
	if (format == IA64_FORMAT_X1 || format == IA64_FORMAT_X3) {
		record->time = reader_uleb(reader);
		record->place = read_offset(reader, first & 0x80);
	} else {
		if (!decode_target(source, reader_u8(reader), &record->place))
			return false;
		record->time = reader_uleb(reader);
	}
	return decode_saved(source, &record->saved) && name(record, format, IA64_MOVE);
}

static bool decode(struct ia64_decoder *decoder, struct ia64_record *record)
{
	struct reader *reader = &decoder->reader;
	uint8_t code = reader_u8(reader);

	if (code < 0x80) {
		decoder->in_region = decode_header(reader, code, record);
		decoder->in_body = record->kind == IA64_BODY;
		decoder->region_length = record->number;
		return decoder->in_region;
	}
	if (!decoder->in_region)
		return false;
	if (code >= 0xf9 && code <= 0xfc)
		return decode_move(reader, IA64_FORMAT_X1 + code - 0xf9u, record);
	return decoder->in_body ? decode_in_body(reader, code, record) : decode_in_prologue(decoder, code, record);
}

const char *ia64_decode(struct ia64_decoder *decoder, struct ia64_record *record)
{
	*record = (struct ia64_record){0};
	bool known = decode(decoder, record);

	return decoder->reader.failed ? "is cut off" : known ? NULL : "is unknown";
}
