#include "arch/x86/apx.h"

enum {
	REX = 0x40,
	REX2 = 0xd5,
	REX2_ESCAPES = 0x80, /* the opcode is one of those behind ESCAPE */
	ESCAPE = 0x0f,
	JMPABS = 0xa1,
	EVEX = 0x62,
	MAP_PROMOTED = 4, /* the general instructions */
	OLD_REGISTERS = 16,
	ID_AX = 0,
	ID_DX = 2,
	ID_SP = 4,
};

static size_t count_prefixes(struct bytes code)
{
	static const char prefixes[] = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
	size_t count = 0;

	while (count < code.size && memchr(prefixes, code.data[count], sizeof prefixes - 1))
		count++;
	return count;
}

bool apx_without_rex2(struct bytes code, uint8_t plain[APX_MAX_SIZE], unsigned *fields)
{
	code = bytes_slice(code, 0, APX_MAX_SIZE);
	size_t at = count_prefixes(code);

	if (at + 2 >= code.size || code.data[at] != REX2)
		return false;
	uint8_t payload = code.data[at + 1];
	memcpy(plain, code.data, code.size);
	/* Of two REX prefixes, the first is ignored. */
	plain[at] = REX | (payload & 0xf);
	plain[at + 1] = payload & REX2_ESCAPES ? ESCAPE : plain[at];
	*fields = payload & (APX_NEW_BASE | APX_NEW_INDEX | APX_NEW_REG);
	return payload & REX2_ESCAPES || code.data[at + 2] != JMPABS;
}

struct evex {
	unsigned map, opcode;
	unsigned group;      /* ModRM's middle field, where it extends the opcode */
	unsigned reg, rm, v; /* as DWARF numbers; DECODER_OTHER for a new register, and for memory */
	unsigned prefix;     /* the pp field: none, 66, f3 or f2 */
	bool wide, new_destination;
	int64_t immediate;
};

static bool is_among(unsigned opcode, const char *opcodes)
{
	return opcode && strchr(opcodes, (int)opcode);
}

static size_t immediate_size(const struct evex *evex)
{
	bool is_test = evex->group < 2;

	if (evex->map != MAP_PROMOTED)
		return evex->map == 3 || (evex->map == 1 && is_among(evex->opcode, "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"));
	if (is_among(evex->opcode, "\x69\x81") || (evex->opcode == 0xf7 && is_test))
		return evex->prefix == 1 && !evex->wide ? 2 : 4;
	return is_among(evex->opcode, "\x24\x2c\x6b\x80\x83\xc0\xc1") || (evex->opcode == 0xf6 && is_test);
}

static void skip_address(struct reader *reader, unsigned modrm)
{
	unsigned mode = modrm >> 6, base = modrm & 7;

	if (mode == 3)
		return;
	if (base == 4)
		base = reader_u8(reader) & 7;
	reader_skip(reader, mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static bool read_evex(struct reader *reader, const uint8_t *numbers, struct evex *evex)
{
	if (reader_u8(reader) != EVEX)
		return false;
	unsigned p0 = reader_u8(reader), p1 = reader_u8(reader), p2 = reader_u8(reader), opcode = reader_u8(reader);
	unsigned modrm = reader_u8(reader);
	/* Every bit of a register's number is stored inverted, but for the highest of rm. */
	unsigned reg = bit_field(modrm, 5, 3) | bit_field(~p0, 7, 7) << 3 | bit_field(~p0, 4, 4) << 4;
	unsigned rm = bit_field(modrm, 2, 0) | bit_field(~p0, 5, 5) << 3 | bit_field(p0, 3, 3) << 4;
	unsigned v = bit_field(~p1, 6, 3) | bit_field(~p2, 3, 3) << 4;

	*evex = (struct evex){
		.map = bit_field(p0, 2, 0),
		.opcode = opcode,
		.group = bit_field(modrm, 5, 3),
		.reg = reg < OLD_REGISTERS ? numbers[reg] : DECODER_OTHER,
		.rm = rm < OLD_REGISTERS && modrm >> 6 == 3 ? numbers[rm] : DECODER_OTHER,
		.v = v < OLD_REGISTERS ? numbers[v] : DECODER_OTHER,
		.prefix = bit_field(p1, 1, 0),
		.wide = bit_field(p1, 7, 7),
		.new_destination = bit_field(p2, 4, 4),
	};
	skip_address(reader, modrm);
	if (immediate_size(evex))
		evex->immediate = reader_int(reader, immediate_size(evex));
	return !reader->failed && evex->map && evex->map <= MAP_PROMOTED;
}

/* push2 and pop2 both begin with v. */
static void transfer_pair(const struct evex *evex, bool pops, unsigned sp, struct instruction *instruction)
{
	emit_transfer(instruction, pops, register_bit(evex->v), sp, pops ? 0 : -8);
	emit_transfer(instruction, pops, register_bit(evex->rm), sp, pops ? 8 : -16);
	emit_set(instruction, sp, sp, pops ? 16 : -16);
}

static void promoted_effects(const struct evex *evex, const uint8_t *numbers, struct instruction *instruction)
{
	unsigned opcode = evex->opcode, group = evex->group;
	bool with_immediate = is_among(opcode, "\x80\x81\x83"), unary = is_among(opcode, "\xf6\xf7");
	bool sets_by_condition = opcode >> 4 == 4 && evex->prefix == 3;
	bool writes_rm = with_immediate || unary || sets_by_condition || (opcode < 0x40 && !(opcode & 2)) ||
			 is_among(opcode, "\x61\xa5\xad\xc0\xc1\xd0\xd1\xd2\xd3\xfe\xff");
	unsigned to = writes_rm ? evex->rm : evex->reg;

	/* For these the bit asks for zeros in the upper bits. */
	if (evex->new_destination && !sets_by_condition && !is_among(opcode, "\x69\x6b"))
		to = evex->v;
	if (opcode == 0x8f || (opcode == 0xff && group == 6)) {
		transfer_pair(evex, opcode == 0x8f, numbers[ID_SP], instruction);
	} else if (with_immediate && opcode != 0x80 && evex->wide && (group == 0 || group == 5)) {
		emit_set(instruction, to, evex->rm, group ? -evex->immediate : evex->immediate);
	} else if (unary && group >= 4) { /* multiplications and divisions */
		emit_clobber(instruction, numbers[ID_AX]);
		emit_clobber(instruction, numbers[ID_DX]);
	} else if (!is_among(opcode, "\x38\x39\x3a\x3b\x84\x85") && !(with_immediate && group == 7) &&
		   !(unary && group < 2)) { /* comparisons and tests */
		emit_clobber(instruction, to);
	}
}

/* Of the vector instructions and those on bits, few write a general register. */
static void other_effects(const struct evex *evex, struct instruction *instruction)
{
	static const char *const writing_reg[] = {"", "\x2c\x2d\x78\x79\x93\xc5", "\xf2\xf5\xf6\xf7", "\xf0"};
	static const char *const writing_rm[] = {"", "\x7e", "", "\x14\x15\x16\x17"};

	if (is_among(evex->opcode, writing_reg[evex->map]) || (evex->map == 2 && evex->opcode >> 4 == 0xe))
		emit_clobber(instruction, evex->reg);
	if (is_among(evex->opcode, writing_rm[evex->map]))
		emit_clobber(instruction, evex->rm);
	if (evex->map == 2 && is_among(evex->opcode, "\xf3\xf6"))
		emit_clobber(instruction, evex->v);
}

bool apx_decode_evex(struct bytes code, const uint8_t *numbers, struct instruction *instruction)
{
	struct reader reader = reader_at(code, count_prefixes(code), (struct encoding){.word = 8});
	struct evex evex;

	if (!read_evex(&reader, numbers, &evex) || reader.offset > APX_MAX_SIZE)
		return false;
	instruction->size = (uint8_t)reader.offset;
	if (evex.map == MAP_PROMOTED)
		promoted_effects(&evex, numbers, instruction);
	else
		other_effects(&evex, instruction);
	return true;
}
