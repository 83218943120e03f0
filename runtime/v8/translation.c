/* A translation is a list of operations. It may take runs of them from the same places in an earlier one, its basis. */
#include "runtime/v8/translation.h"

enum {
	MAX_OPERANDS = 9,
	INTERPRETED_OPCODES = 2,
	SCRIPT_OPCODES = 4,

	/* The operands of the first operation. */
	BASIS_DISTANCE = 0,
	SCRIPT_FRAME_COUNT = 2,
};

struct operation {
	unsigned opcode;
	uint64_t operands[MAX_OPERANDS];
};

static struct operation read_operation(const struct v8_layout *layout, struct reader *reader)
{
	struct operation operation = {.opcode = reader_u8(reader)};
	size_t count = operation.opcode < strlen(layout->operand_counts)
			       ? (size_t)(layout->operand_counts[operation.opcode] - '0')
			       : 0;

	for (size_t i = 0; i < count; i++)
		operation.operands[i] = (uint32_t)reader_uleb(reader);
	return operation;
}

/* The last opcode repeats as many operations as its operand says, and a higher one as many as it is beyond them all. */
static uint64_t repeated_by(const struct v8_layout *layout, const struct operation *operation)
{
	size_t count = strlen(layout->operand_counts);

	if (operation->opcode >= count)
		return operation->opcode - count;
	return operation->opcode == count - 1 ? operation->operands[0] : 0;
}

static int64_t signed_operand(uint64_t operand)
{
	return operand & 1 ? -(int64_t)(operand >> 1) : (int64_t)(operand >> 1);
}

size_t v8_translation_read(const struct v8_layout *layout, struct bytes all, uint64_t start,
			   struct v8_translated frames[MANAGED_MAX_INLINED])
{
	struct reader reader = reader_at(all, start, (struct encoding){0});
	struct operation first = read_operation(layout, &reader);
	struct reader basis = reader_at(all, start - first.operands[BASIS_DISTANCE], (struct encoding){0});
	uint64_t wanted = (uint64_t)signed_operand(first.operands[SCRIPT_FRAME_COUNT]), repeating = 0;
	size_t count = 0;

	read_operation(layout, &basis);
	while (count < wanted && wanted <= MANAGED_MAX_INLINED) {
		struct operation operation = read_operation(layout, &basis);
		if (!repeating) {
			struct operation own = read_operation(layout, &reader);
			repeating = repeated_by(layout, &own);
			if (!repeating)
				operation = own;
		}
		if (reader.failed || (repeating && basis.failed))
			return 0;
		repeating -= repeating > 0;
		unsigned kind = operation.opcode - layout->first_script_opcode;
		if (kind < SCRIPT_OPCODES)
			frames[count++] = (struct v8_translated){signed_operand(operation.operands[0]),
								 signed_operand(operation.operands[1]),
								 kind >= INTERPRETED_OPCODES};
	}
	return count;
}
