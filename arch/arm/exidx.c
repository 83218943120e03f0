#include "arch/arm/exidx.h"

#include "arch/arm/registers.h"
#include "elf/image.h"

enum {
	ENTRY_SIZE = 8,
	CANNOT_UNWIND = 1,
	MAX_CODE_SIZE = 3 + 255 * 4,
	OP_FINISH = 0xb0,
};

static const uint32_t compact_bit = UINT32_C(1) << 31;
static const struct encoding encoding = {.word = 4};

/* The instructions move a virtual stack pointer, which ends as the caller's sp. Here it is a rule. */
struct interpreter {
	struct reader code;
	struct row_draft draft; /* with the virtual stack pointer as its CFA */
};

static void move(struct interpreter *self, uint32_t distance)
{
	struct rule *vsp = &self->draft.row.cfa;

	if (vsp->kind == RULE_REGISTER)
		vsp->offset = (int32_t)((uint32_t)vsp->offset + distance);
	else
		vsp->addend = (int32_t)((uint32_t)vsp->addend + distance);
}

static void pop(struct interpreter *self, unsigned column)
{
	const struct rule *vsp = &self->draft.row.cfa;

	/* No rule can load through a pointer that was itself loaded. Compilers do not ask for that. */
	if (vsp->kind != RULE_REGISTER)
		reader_fail(&self->code);
	self->draft.columns[column] = (struct rule){.kind = RULE_AT_REGISTER, .base = vsp->base, .offset = vsp->offset};
	move(self, 4);
}

static void set_from(struct interpreter *self, unsigned number)
{
	const struct rule *popped = &self->draft.columns[number];

	self->draft.row.cfa = popped->kind ? *popped : (struct rule){.kind = RULE_REGISTER, .base = (uint8_t)number};
}

/* An empty set is reserved, or refuses to unwind. */
static void pop_general(struct interpreter *self, unsigned set)
{
	if (!set)
		reader_fail(&self->code);
	for (unsigned number = R0; number <= PC; number++)
		if (set >> number & 1)
			pop(self, number);
	if (set >> SP & 1) {
		set_from(self, SP);
		self->draft.columns[SP].kind = RULE_NONE;
	}
}

/* The operand has the first register, and how many follow it. Only d0 to d15 have columns, as pairs of singles. */
static void pop_doubles(struct interpreter *self, unsigned operand)
{
	for (unsigned number = operand >> 4; number <= (operand >> 4) + (operand & 15); number++) {
		if (S0 + 2 * number > S31) {
			move(self, 8);
			continue;
		}
		pop(self, S0 + 2 * number);
		pop(self, S0 + 2 * number + 1);
	}
}

static unsigned read_low_set(struct interpreter *self)
{
	uint8_t set = reader_u8(&self->code);

	if (!set || set > 15)
		reader_fail(&self->code);
	return set;
}

static void run_coprocessor(struct interpreter *self, uint8_t op)
{
	switch (op) {
	case 0xb3: /* doubles that FSTMFDX saved, with its word of padding */
	case 0xb8 ... 0xbf:
		pop_doubles(self, op == 0xb3 ? reader_u8(&self->code) : 0x80u | (op & 7u));
		move(self, 4);
		break;
	case 0xc9: /* doubles that VPUSH saved */
	case 0xd0 ... 0xd7:
		pop_doubles(self, op == 0xc9 ? reader_u8(&self->code) : 0x80u | (op & 7u));
		break;
	case 0xc0 ... 0xc5: /* iWMMXt's data registers from wR10 */
		move(self, ((op & 7u) + 1) * 8);
		break;
	case 0xc6: /* any of those */
	case 0xc8: /* doubles from d16 */
		move(self, ((reader_u8(&self->code) & 15u) + 1) * 8);
		break;
	case 0xc7: /* iWMMXt's control registers */
		move(self, (uint32_t)__builtin_popcount(read_low_set(self)) * 4);
		break;
	default:
		reader_fail(&self->code);
	}
}

static void run(struct interpreter *self, uint8_t op)
{
	switch (op) {
	case 0x00 ... 0x3f:
		move(self, (op + 1u) * 4);
		break;
	case 0x40 ... 0x7f:
		move(self, -((op - 0x40u + 1) * 4));
		break;
	case 0x80 ... 0x8f:
		pop_general(self, ((op & 15u) << 8 | reader_u8(&self->code)) << R4);
		break;
	case 0x90 ... 0x9c:
	case 0x9e:
		set_from(self, op & 15u);
		break;
	case 0xa0 ... 0xaf: /* r4 and up to seven more, and perhaps lr */
		pop_general(self, ((2u << (op & 7)) - 1) << R4 | (op & 8 ? 1u << LR : 0));
		break;
	case OP_FINISH:
		reader_skip(&self->code, reader_left(&self->code));
		break;
	case 0xb1:
		pop_general(self, read_low_set(self));
		break;
	case 0xb2:
		move(self, 0x204 + (uint32_t)reader_uleb(&self->code) * 4);
		break;
	default:
		run_coprocessor(self, op);
	}
}

static const struct row *interpret(struct arena *arena, struct bytes code)
{
	struct interpreter self = {.code = reader_of(code, encoding),
				   .draft.row.cfa = {.kind = RULE_REGISTER, .base = SP}};

	while (reader_left(&self.code))
		run(&self, reader_u8(&self.code));
	self.draft.row.return_column = self.draft.columns[PC].kind ? PC : LR;
	return self.code.failed ? NULL : row_finish(arena, &self.draft);
}

static size_t append(uint8_t *code, size_t size, uint32_t word, unsigned count)
{
	while (count--)
		code[size++] = (uint8_t)(word >> 8 * count);
	return size;
}

/* Collects an entry's instructions, which fill each word from the top. Returns their size, or 0. */
static size_t read_code(struct reader entry, uint8_t code[MAX_CODE_SIZE])
{
	uint32_t word = reader_u32(&entry), more_words = 0;
	unsigned in_first_word = 3;

	if (!(word & compact_bit)) {
		/* That was a personality routine. Those of GCC and LLVM go on with a count and the instructions. */
		word = reader_u32(&entry);
		more_words = word >> 24;
	} else if (word >> 24 == 0x81 || word >> 24 == 0x82) {
		more_words = word >> 16 & 0xff;
		in_first_word = 2;
	} else if (word >> 24 != 0x80) {
		return 0;
	}
	size_t size = append(code, 0, word, in_first_word);
	while (more_words--)
		size = append(code, size, reader_u32(&entry), 4);
	return entry.failed ? 0 : size;
}

static uint32_t word_at(struct exidx_area index, size_t offset)
{
	return (uint32_t)decode_uint(index.bytes.data + offset, 4, index.big_endian);
}

/* A word of the index as a distance of 31 bits from itself. */
static uint32_t target_at(struct exidx_area index, size_t offset)
{
	return index.address + (uint32_t)offset + (uint32_t)sign_extend(word_at(index, offset), 31);
}

const struct row *exidx_row(struct arena *arena, struct exidx_area index, uint32_t address,
			    struct bytes (*extab)(const void *context, uint32_t address), const void *context)
{
	size_t low = 0, high = index.bytes.size / ENTRY_SIZE;
	uint8_t code[MAX_CODE_SIZE];

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (target_at(index, middle * ENTRY_SIZE) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	size_t offset = low * ENTRY_SIZE - 4;
	if (!low || word_at(index, offset) == CANNOT_UNWIND)
		return NULL;
	struct bytes entry = word_at(index, offset) & compact_bit ? bytes_slice(index.bytes, offset, 4)
								  : extab(context, target_at(index, offset));
	size_t size = read_code(reader_of(entry, (struct encoding){index.big_endian, 4}), code);
	return size ? interpret(arena, (struct bytes){code, size}) : NULL;
}

static bool is_return_saved(const struct row *row)
{
	return row_rule(row, row->return_column) != NULL;
}

static struct bytes image_bytes(const void *image, uint32_t address)
{
	return image_at(image, address);
}

const struct row *exidx_module_row(struct process *process, struct module *module, uint64_t address, bool interrupted)
{
	const struct image *image = module_image(process, module);
	const struct segment *segment = image ? elf_find_segment(image->segments, PT_ARM_EXIDX) : NULL;

	if (!segment)
		return NULL;
	struct exidx_area index = {image_segment_bytes(image, segment), (uint32_t)segment->address,
				   image->header.encoding.big_endian};
	const struct row *row =
		exidx_row(process->arena, index, (uint32_t)(address - module->bias), image_bytes, image);
	/* Code that has made a call has saved lr, so an entry that says otherwise is a neighbour's, or a bare stub. */
	return row && (interrupted || is_return_saved(row)) ? row : NULL;
}
