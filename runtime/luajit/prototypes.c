#include "runtime/luajit/prototypes.h"

#include "runtime/luajit/fields.h"

enum {
	TAG_SHIFT = 47, /* the bits above hold the complement of the type */
	MAX_CODE_SIZE = 1 << 20,
	MAX_COPIES = 16, /* of a value from slot to slot */
};

/* As it lies in memory. D takes the place of C and B. */
struct instruction {
	uint64_t opcode, a, c, d;
};

bool luajit_is(struct script_reader *reader, uint64_t object, unsigned type)
{
	return script_get(reader, object, OBJECT_TYPE) == script_number(reader, type);
}

uint64_t luajit_object(struct script_reader *reader, uint64_t value, unsigned type)
{
	uint64_t object = low_bits(value, TAG_SHIFT);

	return ~value >> TAG_SHIFT == script_number(reader, type) && luajit_is(reader, object, type) ? object : 0;
}

const char *luajit_string(struct script_reader *reader, uint64_t string)
{
	if (!luajit_is(reader, string, TYPE_STRING))
		return NULL;
	return script_text(reader, string + script_number(reader, STRING_TEXT),
			   script_get(reader, string, STRING_LENGTH));
}

uint64_t luajit_prototype_of(struct script_reader *reader, uint64_t function)
{
	uint64_t prototype = script_get(reader, function, FUNCTION_CODE) - script_number(reader, PROTOTYPE_CODE);

	return function && !script_get(reader, function, FUNCTION_KIND) && luajit_is(reader, prototype, TYPE_PROTOTYPE)
		       ? prototype
		       : 0;
}

/* 0 for the header, which is where a function stands before it has begun. */
static uint64_t index_of(const struct script_reader *reader, uint64_t prototype, uint64_t pc)
{
	return (pc - prototype - script_number(reader, PROTOTYPE_CODE)) / LUAJIT_INSTRUCTION_SIZE - 1;
}

bool luajit_has_pc(struct script_reader *reader, uint64_t prototype, uint64_t pc)
{
	return pc % LUAJIT_INSTRUCTION_SIZE == 0 &&
	       index_of(reader, prototype, pc) < script_get(reader, prototype, PROTOTYPE_CODE_COUNT);
}

/* The code follows its prototype, and the constants follow the code. */
uint64_t luajit_prototype_at(struct script_reader *reader, uint64_t pc)
{
	uint64_t nearest = (pc - script_number(reader, PROTOTYPE_CODE)) / SCRIPT_WORD * SCRIPT_WORD;

	for (uint64_t distance = 0; distance < min_u64(nearest, MAX_CODE_SIZE) && script_may_read(reader);
	     distance += SCRIPT_WORD) {
		uint64_t prototype = nearest - distance;
		if (luajit_is(reader, prototype, TYPE_PROTOTYPE) && luajit_has_pc(reader, prototype, pc) &&
		    script_get(reader, prototype, PROTOTYPE_CONSTANTS) - prototype <=
			    script_get(reader, prototype, PROTOTYPE_SIZE))
			return prototype;
	}
	return 0;
}

static struct instruction instruction_before(struct script_reader *reader, uint64_t pc)
{
	uint64_t whole = script_uint(reader, pc - LUAJIT_INSTRUCTION_SIZE, LUAJIT_INSTRUCTION_SIZE);

	return (struct instruction){(uint8_t)whole, (uint8_t)(whole >> 8), (uint8_t)(whole >> 16), whole >> 16};
}

uint64_t luajit_slot_at(struct script_reader *reader, uint64_t pc)
{
	return instruction_before(reader, pc).a;
}

/* Each instruction but the header has its distance from the first line, in as few bytes as the function needs. */
uint64_t luajit_line(struct script_reader *reader, uint64_t prototype, uint64_t pc)
{
	uint64_t lines = script_get(reader, prototype, PROTOTYPE_LINES), index = index_of(reader, prototype, pc);
	uint64_t count = script_get(reader, prototype, PROTOTYPE_LINE_COUNT);
	size_t size = count <= UINT8_MAX ? sizeof(uint8_t) : count <= UINT16_MAX ? sizeof(uint16_t) : sizeof(uint32_t);

	if (!lines || !luajit_has_pc(reader, prototype, pc))
		return 0;
	return script_get(reader, prototype, PROTOTYPE_FIRST_LINE) +
	       (index ? script_uint(reader, lines + (index - 1) * size, size) : 0);
}

static uint64_t skip_name(struct script_reader *reader, uint64_t at)
{
	while (script_uint(reader, at, 1))
		at++;
	return at + 1;
}

static uint64_t read_uleb(struct script_reader *reader, uint64_t *at)
{
	uint8_t bytes[SCRIPT_WORD];
	struct reader number =
		reader_of((struct bytes){bytes, memory_read_some(reader->process, *at, bytes, sizeof bytes)},
			  reader->process->encoding);
	uint64_t value = reader_uleb(&number);

	*at += number.offset;
	return value;
}

/* Each variable has its name or one byte, the distance of its start from the last one's, and its length. Those that are
 * alive take the slots in their order. */
static const char *local_name(struct script_reader *reader, uint64_t prototype, uint64_t pc, uint64_t slot)
{
	uint64_t at = script_get(reader, prototype, PROTOTYPE_LOCALS), index = index_of(reader, prototype, pc),
		 start = 0;

	for (uint64_t first; (first = script_uint(reader, at, 1));) {
		uint64_t name = first < script_number(reader, HIDDEN_LOCALS) ? 0 : at;
		at = name ? skip_name(reader, at) : at + 1;
		start += read_uleb(reader, &at);
		if (start > index)
			break;
		if (index < start + read_uleb(reader, &at) && slot-- == 0)
			return script_text(reader, name, SCRIPT_UP_TO_NUL);
	}
	return NULL;
}

static const char *upvalue_name(struct script_reader *reader, uint64_t prototype, uint64_t index)
{
	uint64_t at = script_get(reader, prototype, PROTOTYPE_UPVALUES);

	for (; at && index; index--)
		at = skip_name(reader, at);
	return script_text(reader, at, SCRIPT_UP_TO_NUL);
}

/* Objects are counted down from the middle of the constants. */
static const char *constant_name(struct script_reader *reader, uint64_t prototype, uint64_t index)
{
	uint64_t place = script_get(reader, prototype, PROTOTYPE_CONSTANTS) - (index + 1) * SCRIPT_WORD;

	return index < script_get(reader, prototype, PROTOTYPE_CONSTANT_COUNT)
		       ? luajit_string(reader, script_word(reader, place))
		       : NULL;
}

/* The pc of the last instruction before this one that sets the slot alone, or 0. */
static uint64_t setter_of(struct script_reader *reader, uint64_t prototype, uint64_t pc, uint64_t slot)
{
	for (uint64_t left = index_of(reader, prototype, pc); left > 1 && script_may_read(reader); left--) {
		pc -= LUAJIT_INSTRUCTION_SIZE;
		struct instruction instruction = instruction_before(reader, pc);
		if (script_set_has(reader, SETS_A, instruction.opcode) && instruction.a == slot)
			return pc;
		if (script_set_has(reader, SETS_FROM_A, instruction.opcode) && slot >= instruction.a &&
		    (instruction.opcode != script_number(reader, DO_LOAD_NIL) || slot <= instruction.d))
			break;
	}
	return 0;
}

struct luajit_callee luajit_callee(struct script_reader *reader, uint64_t prototype, uint64_t pc)
{
	struct instruction instruction = instruction_before(reader, pc);
	uint64_t slot = instruction.a;

	if (instruction.opcode < script_number(reader, DO_FIRST_CALL) ||
	    instruction.opcode > script_number(reader, DO_LAST_CALL))
		return (struct luajit_callee){0};
	for (unsigned copies = 0; copies < MAX_COPIES; copies++, slot = instruction.d) {
		const char *local = local_name(reader, prototype, pc, slot);
		if (local || !(pc = setter_of(reader, prototype, pc, slot)))
			return (struct luajit_callee){local, false};
		instruction = instruction_before(reader, pc);
		if (instruction.opcode == script_number(reader, DO_GET_GLOBAL))
			return (struct luajit_callee){constant_name(reader, prototype, instruction.d), true};
		if (instruction.opcode == script_number(reader, DO_GET_FIELD))
			return (struct luajit_callee){constant_name(reader, prototype, instruction.c), false};
		if (instruction.opcode == script_number(reader, DO_GET_UPVALUE))
			return (struct luajit_callee){upvalue_name(reader, prototype, instruction.d), false};
		if (instruction.opcode != script_number(reader, DO_MOVE))
			break;
	}
	return (struct luajit_callee){0};
}
