#include "arch/x86/shapes.h"

enum {
	MAX_START_SIZE = 7, /* the eighth byte of a key has the start's size, and the mode */
	MAX_SIZE = 15,
	SLOT_BITS = 14,
	PREFIX_REP = 0xf3,
};

struct shape {
	uint64_t key;
	uint8_t size, flow;
	bool conditional, indirect, padding;
};

static struct shape shapes[1 << SLOT_BITS];

static uint64_t key_of(const struct encoded *code, unsigned start_size)
{
	uint64_t start = low_bits(decode_uint(code->bytes.data, sizeof start, false), 8 * start_size);

	return start | ((uint64_t)code->machine->register_size << 4 | start_size) << 8 * MAX_START_SIZE;
}

static struct shape *slot_for(uint64_t key)
{
	return &shapes[key * 0x9e3779b97f4a7c15u >> (64 - SLOT_BITS)];
}

static bool fill_in(const struct encoded *code, const struct shape *shape, unsigned start_size,
		    struct instruction *instruction)
{
	if ((shape->flow == FLOW_CALL || shape->flow == FLOW_JUMP) && !shape->indirect) {
		struct reader rest = reader_at(code->bytes, start_size, code->machine->encoding);
		int64_t distance = reader_int(&rest, shape->size - start_size);
		/* These calls may be none: one that fetches the pc, and a retpoline's, over `pause`. */
		if (shape->flow == FLOW_CALL && (!distance || code->bytes.data[shape->size] == PREFIX_REP))
			return false;
		instruction->target =
			(code->address + shape->size + (uint64_t)distance) & word_mask(code->machine->encoding);
	}
	instruction->size = shape->size;
	instruction->flow = shape->flow;
	instruction->conditional = shape->conditional;
	instruction->indirect = shape->indirect;
	instruction->padding = shape->padding;
	return true;
}

/* No start is the beginning of another. */
bool shapes_recall(const struct encoded *code, struct instruction *instruction)
{
	for (unsigned size = 1; size <= MAX_START_SIZE && code->bytes.size > MAX_SIZE; size++) {
		uint64_t key = key_of(code, size);
		if (slot_for(key)->key == key)
			return fill_in(code, slot_for(key), size, instruction);
	}
	return false;
}

void shapes_remember(const struct encoded *code, unsigned start_size, const struct instruction *instruction)
{
	if (start_size > MAX_START_SIZE || code->bytes.size <= MAX_SIZE)
		return;
	uint64_t key = key_of(code, start_size);
	*slot_for(key) = (struct shape){key,
					instruction->size,
					instruction->flow,
					instruction->conditional,
					instruction->indirect,
					instruction->padding};
}
