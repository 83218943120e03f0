#include "runtime/lua/names.h"

#include "runtime/lua/fields.h"

enum {
	MAX_NODES_LOG = 16,  /* a larger table is data, and no module */
	MAX_KEY_LENGTH = 40, /* of a short string */
	MAX_COPIES = 16,     /* of a value from register to register */
};

#define NO_PC UINT64_MAX

bool lua_value_is(struct script_reader *reader, uint64_t value, unsigned tag)
{
	return (script_get(reader, value, VALUE_TAG) & script_number(reader, TAG_MASK)) == script_number(reader, tag);
}

const char *lua_string(struct script_reader *reader, uint64_t string)
{
	uint64_t tag = script_get(reader, string, OBJECT_TAG);

	if (tag != script_number(reader, TAG_SHORT_STRING) && tag != script_number(reader, TAG_LONG_STRING))
		return NULL;
	return script_text(reader, string + script_number(reader, STRING_TEXT), SCRIPT_UP_TO_NUL);
}

/* The nodes of a table's hash part. Each begins with its value. */
struct nodes {
	uint64_t next, left;
};

static struct nodes nodes_of(struct script_reader *reader, uint64_t value)
{
	uint64_t table = lua_value_is(reader, value, TAG_TABLE) ? script_get(reader, value, VALUE_OBJECT) : 0;
	uint64_t log = script_get(reader, table, TABLE_NODES_LOG);

	return (struct nodes){script_get(reader, table, TABLE_NODES), table && log <= MAX_NODES_LOG ? 1u << log : 0};
}

/* 0 after the last. */
static uint64_t next_node(struct script_reader *reader, struct nodes *nodes)
{
	if (!nodes->left || !script_may_read(reader))
		return 0;
	nodes->left--;
	nodes->next += script_number(reader, NODE_SIZE);
	return nodes->next - script_number(reader, NODE_SIZE);
}

static const char *key_of(struct script_reader *reader, uint64_t node)
{
	uint64_t tag = script_get(reader, node, NODE_KEY_TAG) & script_number(reader, TAG_MASK);

	return tag == script_number(reader, TAG_SHORT_STRING) ? lua_string(reader, script_get(reader, node, NODE_KEY))
							      : NULL;
}

/* Tables have another order in each run, so among aliases the first in the alphabet counts. */
static void read_module(struct script_reader *reader, uint64_t module, const char *title, struct map *names)
{
	struct arena *arena = reader->process->arena;
	struct nodes nodes = nodes_of(reader, module);

	for (uint64_t node; (node = next_node(reader, &nodes));) {
		bool is_function = lua_value_is(reader, node, TAG_CLOSURE) || lua_value_is(reader, node, TAG_NATIVE) ||
				   lua_value_is(reader, node, TAG_NATIVE_CLOSURE);
		const char *key = is_function ? key_of(reader, node) : NULL;
		if (!key)
			continue;
		uint64_t function = script_get(reader, node, VALUE_OBJECT);
		char *name = strcmp(title, "_G") == 0
				     ? arena_printf(arena, "%.*s", MAX_KEY_LENGTH, key)
				     : arena_printf(arena, "%.*s.%.*s", MAX_KEY_LENGTH, title, MAX_KEY_LENGTH, key);
		const char *alias = map_get(names, function);
		if (!alias || strcmp(name, alias) < 0)
			map_put(arena, names, function, name);
	}
}

void lua_read_loaded(struct script_reader *reader, uint64_t global, struct map *names)
{
	struct nodes registry = nodes_of(reader, global + script_number(reader, GLOBAL_REGISTRY)), modules = {0};

	for (uint64_t node; !modules.left && (node = next_node(reader, &registry));)
		if (lua_value_is(reader, node, TAG_TABLE) && strcmp(key_of(reader, node) ?: "", "_LOADED") == 0)
			modules = nodes_of(reader, node);
	for (uint64_t node; (node = next_node(reader, &modules));)
		if (lua_value_is(reader, node, TAG_TABLE) && key_of(reader, node))
			read_module(reader, node, key_of(reader, node), names);
}

struct instruction {
	uint64_t whole, opcode, a, b, c;
};

static struct instruction instruction_at(struct script_reader *reader, uint64_t prototype, uint64_t pc)
{
	uint64_t whole = script_uint(reader, script_get(reader, prototype, PROTOTYPE_CODE) + pc * LUA_INSTRUCTION_SIZE,
				     LUA_INSTRUCTION_SIZE);
	unsigned operand_bits = (unsigned)script_number(reader, B_C_BITS);

	return (struct instruction){
		whole,
		low_bits(whole, (unsigned)script_number(reader, OPCODE_BITS)),
		low_bits(whole >> script_number(reader, A_SHIFT), (unsigned)script_number(reader, A_BITS)),
		low_bits(whole >> script_number(reader, B_SHIFT), operand_bits),
		low_bits(whole >> script_number(reader, C_SHIFT), operand_bits),
	};
}

static bool does(const struct script_reader *reader, struct instruction instruction, unsigned what)
{
	return script_has(reader, what) && instruction.opcode == script_number(reader, what);
}

static bool sets(const struct script_reader *reader, struct instruction instruction, uint64_t slot)
{
	if (does(reader, instruction, DO_LOAD_NIL))
		return slot >= instruction.a && slot <= instruction.a + instruction.b;
	if (does(reader, instruction, DO_ITERATE))
		return slot >= instruction.a + 2;
	if (does(reader, instruction, DO_CALL) || does(reader, instruction, DO_TAIL_CALL))
		return slot >= instruction.a;
	return slot == instruction.a && script_set_has(reader, SETS_A, instruction.opcode);
}

/* The last instruction before `end` that sets the register. NO_PC if a jump may have passed it. */
static uint64_t setter_of(struct script_reader *reader, uint64_t prototype, uint64_t end, uint64_t slot)
{
	uint64_t setter = NO_PC, joined = 0;

	for (uint64_t pc = 0; pc < end && script_may_read(reader); pc++) {
		struct instruction instruction = instruction_at(reader, prototype, pc);
		if (does(reader, instruction, DO_JUMP)) {
			uint64_t target = pc + 1 + (instruction.whole >> script_number(reader, JUMP_SHIFT)) -
					  script_number(reader, JUMP_BIAS);
			joined = target <= end ? max_u64(joined, target) : joined;
		} else if (sets(reader, instruction, slot)) {
			setter = pc < joined ? NO_PC : pc;
		}
	}
	return setter;
}

/* The variables that are alive take the registers in their order. */
static const char *local_name(struct script_reader *reader, uint64_t prototype, uint64_t pc, uint64_t slot)
{
	uint64_t local = script_get(reader, prototype, PROTOTYPE_LOCALS);

	for (uint64_t left = script_get(reader, prototype, PROTOTYPE_LOCAL_COUNT);
	     left && script_may_read(reader) && script_get(reader, local, LOCAL_START) <= pc;
	     left--, local += script_number(reader, LOCAL_SIZE))
		if (pc < script_get(reader, local, LOCAL_END) && slot-- == 0)
			return lua_string(reader, script_get(reader, local, LOCAL_NAME));
	return NULL;
}

static const char *constant_name(struct script_reader *reader, uint64_t prototype, uint64_t index)
{
	uint64_t value = script_get(reader, prototype, PROTOTYPE_CONSTANTS) + index * script_number(reader, VALUE_SIZE);

	if (index >= script_get(reader, prototype, PROTOTYPE_CONSTANT_COUNT) ||
	    (!lua_value_is(reader, value, TAG_SHORT_STRING) && !lua_value_is(reader, value, TAG_LONG_STRING)))
		return NULL;
	return lua_string(reader, script_get(reader, value, VALUE_OBJECT));
}

/* The key by which an instruction indexes a table, if that is a constant. */
static const char *key_name(struct script_reader *reader, uint64_t prototype, uint64_t pc, struct instruction get)
{
	uint64_t mark = script_number(reader, C_IS_CONSTANT);
	bool is_constant = mark                               ? get.c & mark
			   : does(reader, get, DO_GET_METHOD) ? get.whole & script_number(reader, SELF_IS_CONSTANT)
							      : !does(reader, get, DO_GET_ELEMENT);

	if (is_constant)
		return constant_name(reader, prototype, get.c & ~mark);
	uint64_t setter = local_name(reader, prototype, pc, get.c) ? NO_PC : setter_of(reader, prototype, pc, get.c);
	struct instruction load = instruction_at(reader, prototype, setter);
	if (setter == NO_PC || !does(reader, load, DO_LOAD_CONSTANT))
		return NULL;
	return constant_name(reader, prototype, load.whole >> script_number(reader, WIDE_SHIFT));
}

static const char *upvalue_name(struct script_reader *reader, uint64_t prototype, uint64_t index)
{
	uint64_t upvalue =
		script_get(reader, prototype, PROTOTYPE_UPVALUES) + index * script_number(reader, UPVALUE_SIZE);

	if (index >= script_get(reader, prototype, PROTOTYPE_UPVALUE_COUNT))
		return NULL;
	return lua_string(reader, script_get(reader, upvalue, UPVALUE_NAME));
}

const char *lua_called_name(struct script_reader *reader, uint64_t prototype, uint64_t pc)
{
	struct instruction instruction = instruction_at(reader, prototype, pc);
	uint64_t slot = instruction.a;

	if (!does(reader, instruction, DO_CALL) && !does(reader, instruction, DO_TAIL_CALL))
		return NULL;
	for (unsigned copies = 0; copies < MAX_COPIES; copies++, slot = instruction.b) {
		const char *local = local_name(reader, prototype, pc, slot);
		if (local || (pc = setter_of(reader, prototype, pc, slot)) == NO_PC)
			return local;
		instruction = instruction_at(reader, prototype, pc);
		if (does(reader, instruction, DO_GET_UPVALUE))
			return upvalue_name(reader, prototype, instruction.b);
		if (does(reader, instruction, DO_GET_GLOBAL) || does(reader, instruction, DO_GET_ELEMENT) ||
		    does(reader, instruction, DO_GET_FIELD) || does(reader, instruction, DO_GET_METHOD))
			return key_name(reader, prototype, pc, instruction);
		if (!does(reader, instruction, DO_MOVE) || instruction.b >= instruction.a)
			break;
	}
	return NULL;
}
