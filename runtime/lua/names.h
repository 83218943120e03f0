/* Lua's functions have no names. As its tracebacks do, this takes them from the loaded modules, and from the code that
 * made the call. */
#pragma once

#include "runtime/script_reader.h"

enum {
	LUA_INSTRUCTION_SIZE = 4
};

/* Whether a TValue has the tag in this field. */
bool lua_value_is(struct script_reader *reader, uint64_t value, unsigned tag);

/* NULL if the object is no string. */
const char *lua_string(struct script_reader *reader, uint64_t string);

/* Puts into `names`, by the address of each function in package.loaded, its name: "print", "string.format". */
void lua_read_loaded(struct script_reader *reader, uint64_t global, struct map *names);

/* The name by which the prototype's instruction with this index calls a function, or NULL. */
const char *lua_called_name(struct script_reader *reader, uint64_t prototype, uint64_t pc);
