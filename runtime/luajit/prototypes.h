/* LuaJIT's objects, and the lines and names in its bytecode. A pc is the address behind an instruction. */
#pragma once

#include "runtime/script_reader.h"

enum {
	LUAJIT_INSTRUCTION_SIZE = 4
};

/* Whether the object has the type in this field. */
bool luajit_is(struct script_reader *reader, uint64_t object, unsigned type);

/* The object of a tagged value, or 0 if it has another type than that in the field. */
uint64_t luajit_object(struct script_reader *reader, uint64_t value, unsigned type);

const char *luajit_string(struct script_reader *reader, uint64_t string);

/* 0 if the function is not written in Lua. */
uint64_t luajit_prototype_of(struct script_reader *reader, uint64_t function);

/* The same by a place in its code. */
uint64_t luajit_prototype_at(struct script_reader *reader, uint64_t pc);

bool luajit_has_pc(struct script_reader *reader, uint64_t prototype, uint64_t pc);

/* The operand A of the instruction: for a call, the slot of the function. */
uint64_t luajit_slot_at(struct script_reader *reader, uint64_t pc);

uint64_t luajit_line(struct script_reader *reader, uint64_t prototype, uint64_t pc);

struct luajit_callee {
	const char *name; /* or NULL */
	bool is_global;
};

/* The name by which the instruction calls a function. */
struct luajit_callee luajit_callee(struct script_reader *reader, uint64_t prototype, uint64_t pc);
