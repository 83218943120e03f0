#include "test/support/check.h"
#include "test/support/ia64_encode.h"

/* Of any size, so that both short and long encodings occur. */
static uint64_t random_number(uint64_t *seed)
{
	return check_random(seed) >> (8 + check_random(seed) % 56);
}

static struct ia64_place random_place(uint64_t *seed, enum ia64_place_kind kind)
{
	uint64_t number = kind == IA64_UNSAVED    ? 0
			  : kind == IA64_AT_SP    ? 4 * random_number(seed)
			  : kind == IA64_AT_PSP   ? 16 - 4 * random_number(seed)
			  : kind == IA64_ABOVE_SP ? 16 * random_number(seed)
						  : check_random(seed) % (kind == IA64_IN_BR ? 8 : 128);

	return (struct ia64_place){kind, number};
}

/* What a format can hold, and the fields that it has. */
struct shape {
	enum ia64_format format;
	enum ia64_record_kind kind;
	const char *fields; /* saved, predicate, time, number */
	enum ia64_place_kind place;
	uint64_t set;
};

#define GRS (0xfull << IA64_R4)
#define BRS (0x1full << IA64_B1)
#define SHAPE(format, kind, ...)                                         \
	{                                                                \
		IA64_FORMAT_##format, IA64_##kind, .fields = __VA_ARGS__ \
	}

static const struct shape shapes[] = {
	SHAPE(R1, PROLOGUE, "n"),
	SHAPE(R1, BODY, "n"),
	SHAPE(R2, PROLOGUE, "n", IA64_IN_GR,
	      IA64_BIT(IA64_RP) | IA64_BIT(IA64_PFS) | IA64_BIT(IA64_PSP) | IA64_BIT(IA64_PR)),
	SHAPE(R3, PROLOGUE, "n"),
	SHAPE(R3, BODY, "n"),
	SHAPE(P1, SAVE_AREA, "", .set = BRS),
	SHAPE(P2, SAVE_ROW, "", IA64_IN_GR, BRS),
	SHAPE(P3, SAVE_WHERE, "s", IA64_IN_GR),
	SHAPE(P3, RETURN_LINK, "", IA64_IN_BR),
	SHAPE(P4, SPILL_MASK, ""),
	SHAPE(P5, SAVE_AREA, "", .set = GRS | 0xfffffull << IA64_F2),
	SHAPE(P6, SAVE_AREA, "", .set = GRS),
	SHAPE(P6, SAVE_AREA, "", .set = 0xfull << IA64_F2),
	SHAPE(P7, FIXED_FRAME, "t", IA64_ABOVE_SP),
	SHAPE(P7, SPILL_BASE, "", IA64_AT_PSP),
	SHAPE(P7, SAVE_WHEN, "st"),
	SHAPE(P7, SAVE_WHERE, "s", IA64_AT_SP),
	SHAPE(P7, SAVE_WHERE, "s", IA64_AT_PSP),
	SHAPE(P8, SAVE_WHEN, "st"),
	SHAPE(P8, SAVE_WHERE, "s", IA64_AT_SP),
	SHAPE(P8, SAVE_WHERE, "s", IA64_AT_PSP),
	SHAPE(P9, SAVE_ROW, "", IA64_IN_GR, GRS),
	SHAPE(P10, ABI, "n"),
	SHAPE(B1, LABEL_STATE, "n"),
	SHAPE(B1, COPY_STATE, "n"),
	SHAPE(B2, EPILOGUE, "tn"),
	SHAPE(B3, EPILOGUE, "tn"),
	SHAPE(B4, LABEL_STATE, "n"),
	SHAPE(B4, COPY_STATE, "n"),
	SHAPE(X1, MOVE, "st", IA64_AT_SP),
	SHAPE(X1, MOVE, "st", IA64_AT_PSP),
	SHAPE(X2, MOVE, "st", IA64_UNSAVED),
	SHAPE(X2, MOVE, "st", IA64_IN_GR),
	SHAPE(X2, MOVE, "st", IA64_IN_FR),
	SHAPE(X2, MOVE, "st", IA64_IN_BR),
	SHAPE(X3, MOVE, "spt", IA64_AT_SP),
	SHAPE(X3, MOVE, "spt", IA64_AT_PSP),
	SHAPE(X4, MOVE, "spt", IA64_UNSAVED),
	SHAPE(X4, MOVE, "spt", IA64_IN_GR),
	SHAPE(X4, MOVE, "spt", IA64_IN_FR),
	SHAPE(X4, MOVE, "spt", IA64_IN_BR),
};

/* Draws records of the shape until its format holds one, and adds that. */
static struct ia64_record add_random(struct blob *blob, const struct shape *shape, struct bytes mask, uint64_t *seed)
{
	for (;;) {
		struct ia64_record record = {
			.format = shape->format,
			.kind = shape->kind,
			.saved = strchr(shape->fields, 's') ? (enum ia64_saved)(check_random(seed) % IA64_SAVED_COUNT)
							    : 0,
			.predicate = strchr(shape->fields, 'p') ? check_random(seed) % 64 : 0,
			.set = check_random(seed) & shape->set,
			.time = strchr(shape->fields, 't') ? random_number(seed) : 0,
			.number = strchr(shape->fields, 'n') ? random_number(seed) : 0,
			.place = random_place(seed, shape->place),
			.mask = shape->kind == IA64_SPILL_MASK ? mask : (struct bytes){0},
		};
		if (ia64_encode(blob, &record))
			return record;
	}
}

/* Decodes what follows a region's header. */
static const char *decode_second(struct bytes bytes, struct ia64_record *record, size_t *left)
{
	struct ia64_decoder decoder = {.reader.bytes = bytes};

	CHECK(!ia64_decode(&decoder, record));
	const char *fault = ia64_decode(&decoder, record);
	*left = reader_left(&decoder.reader);
	return fault;
}

TEST(every_record_survives_a_round_trip_and_none_survives_a_cut)
{
	uint64_t seed = 64, formats = 0;

	for (size_t round = 0; round < 500 * COUNT_OF(shapes); round++) {
		const struct shape *shape = &shapes[round % COUNT_OF(shapes)];
		bool in_body =
			shape->format >= IA64_FORMAT_X1 ? check_random(&seed) % 2 : shape->format >= IA64_FORMAT_B1;
		uint64_t length = check_random(&seed) % 32, mask = check_random(&seed);
		struct blob blob = {.arena = arena};
		struct ia64_record got;
		size_t left;

		BLOB_BYTES(&blob, (uint8_t)(length | (in_body ? 0x20 : 0)));
		struct ia64_record want =
			add_random(&blob, shape, (struct bytes){(uint8_t *)&mask, (length + 3) / 4}, &seed);
		CHECK(!decode_second(blob_contents(&blob), &got, &left));
		CHECK(ia64_records_equal(&got, &want));
		CHECK_EQUAL(left, 0);
		for (size_t size = 1; size < blob.bytes.count; size++)
			CHECK_TEXT(decode_second((struct bytes){blob.bytes.at, size}, &got, &left), "is cut off");
		formats |= (uint64_t)1 << want.format;
	}
	CHECK_EQUAL(formats, ((uint64_t)1 << IA64_FORMAT_COUNT) - 1);
}

TEST(reserved_codes_are_unknown)
{
	static const uint8_t cases[][8] = {
		{0x01, 0x48},             /* between R2 and R3 */
		{0x01, 0x62},             /* R3, neither prologue nor body */
		{0x01, 0xb6, 0x20},       /* P3, register 12 */
		{0x01, 0xb3, 0x08},       /* P3, the return link b8 */
		{0x01, 0xba},             /* after P5 */
		{0x01, 0xf0, 0},          /* P8 begins at 1, */
		{0x01, 0xf0, 20},         /* and ends at 19 */
		{0x01, 0xf8},             /* B4 in a prologue */
		{0x21, 0xf1},             /* P9 in a body */
		{0x21, 0xe1},             /* after B3 */
		{0x21, 0xfd},             /* after X4 */
		{0x21, 0xf9, 0x08},       /* X1 of r8, which is not preserved */
		{0x21, 0xf9, 0x6b},       /* X1 of the register after ar.lc */
		{0x21, 0xfa, 0x84, 0x81}, /* X2 to the fourth register file */
	};
	struct ia64_record record;
	size_t left;

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		CHECK_TEXT(decode_second((struct bytes){cases[i], sizeof cases[i]}, &record, &left), "is unknown");
}

TEST(a_record_needs_a_region)
{
	struct ia64_decoder decoder = {.reader.bytes = DESCRIPTORS(arena, FIXED_FRAME(0, 16))};
	struct ia64_record record;

	CHECK_TEXT(ia64_decode(&decoder, &record), "is unknown");
}
