#include "runtime/python/layout.h"

#include "process/memory.h"
#include "value/scope.h"

enum {
	TABLE_WORD_SIZE = 8,
	MAX_STATED_OFFSET = 16 << 20,
};

#define AT(name, byte, bytes) .fields[PYTHON_##name] = {.exists = true, .size = (bytes), .offset = 8 * (byte)}
#define BITS(name, bit, bits) .fields[PYTHON_##name] = {.exists = true, .width = (bits), .size = 1, .offset = (bit)}
#define STATED(name, byte) .stated_at[PYTHON_##name] = (byte)
#define IS(name, number) .constants[PYTHON_##name] = (number)

static const struct python_table tables[] = {
#include "runtime/python/layouts.inc"
};

static const char *const paths_of[PYTHON_FIELD_COUNT] = {
#define FIELD(name, paths, description) paths,
#define CONSTANT(name, macro)
#include "runtime/python/fields.h"
};

const struct python_table *python_table_find(unsigned minor, bool free_threaded)
{
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		if (tables[i].minor == minor && tables[i].free_threaded == free_threaded)
			return &tables[i];
	return NULL;
}

/* Whatever a member's type is, atomics and tagged references included, it is read as an unsigned number. */
static struct value member_at(struct process *process, uint64_t bit, uint64_t size, unsigned width)
{
	struct value member = value_at(process, type_integer(process->arena, size, false), bit / 8);

	member.shift = bit % 8;
	member.width = width;
	return member;
}

bool python_layout_from_table(struct process *process, uint64_t runtime, struct python_layout *layout)
{
	const struct python_table *table = layout->table;

	if (process->encoding.word != TABLE_WORD_SIZE || process->encoding.big_endian)
		return false;
	for (size_t i = 0; i < PYTHON_FIELD_COUNT; i++) {
		uint64_t bit = table->fields[i].offset, stated;
		if (table->stated_at[i]) {
			if (!memory_word(process, runtime + table->stated_at[i], &stated) || stated > MAX_STATED_OFFSET)
				return false;
			bit = stated * 8;
		}
		layout->members[i] = table->fields[i].exists
					     ? member_at(process, bit, table->fields[i].size, table->fields[i].width)
					     : (struct value){0};
	}
	return true;
}

/* The first of the paths, which spaces divide, that the debug information has. */
static struct value declared_member(struct process *process, struct scope *scope, const char *paths)
{
	for (size_t length; *paths; paths += length + (paths[length] == ' ')) {
		length = strcspn(paths, " ");
		char *whole = arena_string(process->arena, paths, length), *dot = strchr(whole, '.');
		if (dot)
			*dot = 0;
		struct type *type = scope_type(scope, whole);
		struct value member = dot ? value_path(value_at(process, type, 0), dot + 1)
					  : value_at(process, type, type ? type->size : 0);
		if (!member.failure)
			return member_at(process, member.address * 8 + member.shift, member.type->size, member.width);
	}
	return (struct value){0};
}

bool python_layout_from_dwarf(struct process *process, struct module *module, struct python_layout *layout)
{
	struct scope *scope = scope_of_module(process, module);

	for (size_t i = 0; scope && i < PYTHON_FIELD_COUNT; i++) {
		bool exists = layout->table->fields[i].exists;
		layout->members[i] = exists ? declared_member(process, scope, paths_of[i]) : (struct value){0};
		if (exists && !layout->members[i].type)
			return false;
	}
	return scope;
}
