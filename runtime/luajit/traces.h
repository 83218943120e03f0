/* LuaJIT's traces. A trace keeps the calls that it has inlined in registers or nowhere. Its snapshots say what the
 * stack would hold if it were left at the next guard. */
#pragma once

#include "runtime/script_reader.h"

/* What is found behind a global state, at places that differ between the forks of LuaJIT. */
struct luajit_compiler {
	uint64_t global;
	uint64_t traces, trace_count; /* an array of pointers by number; 0 if there is none */
	uint64_t interpreter;         /* an address in its machine code, or 0 */
};

struct luajit_compiler luajit_compiler_of(struct script_reader *reader, uint64_t global);

/* The state that runs, or 0 if the global state does not fit. */
uint64_t luajit_current_state(struct script_reader *reader, uint64_t global);

/* The base that the running trace began at, or 0 if none runs. */
uint64_t luajit_trace_base(struct script_reader *reader, uint64_t global);

/* 0 if there is no such trace. */
uint64_t luajit_trace(struct script_reader *reader, const struct luajit_compiler *compiler, uint64_t number);

/* The trace whose machine code holds the address, or 0. */
uint64_t luajit_trace_at(struct script_reader *reader, const struct luajit_compiler *compiler, uint64_t address);

/* Whether some trace's machine code lies in the mapping. */
bool luajit_has_trace_in(struct script_reader *reader, const struct luajit_compiler *compiler,
			 const struct mapping *mapping);

struct luajit_snapshot {
	uint64_t trace; /* 0 for none */
	uint64_t slots, slot_count;
	uint64_t first_slot; /* the address on the stack that the slots' numbers count from */
	uint64_t base, pc;   /* of the innermost call */
};

/* The snapshot whose machine code holds the address, or the first if that is not in the trace. `base` is where the
 * trace began. */
struct luajit_snapshot luajit_snapshot(struct script_reader *reader, uint64_t trace, uint64_t address, uint64_t base);

/* A slot of the stack as the snapshot has it. A function is untagged, and what only the trace knows is 0. */
uint64_t luajit_slot(struct script_reader *reader, const struct luajit_snapshot *snapshot, uint64_t slot,
		     bool *restored);
