/* Lua's states and their calls. Each coroutine has a state of its own. */
#pragma once

#include "runtime/script_stack.h"

struct lua {
	struct script_reader reader;
	struct map loaded;    /* by the address of a global state, a map of its functions' names */
	struct map functions; /* what is read once of each prototype */
	struct map sites;     /* and of each place in one */
};

/* `version` is such as "5.4", or NULL. */
bool lua_choose_layout(struct lua *lua, const char *version);

bool lua_is_state(struct lua *lua, uint64_t state);

/* Whether it has calls, and has neither yielded nor died. */
bool lua_is_running(struct lua *lua, uint64_t state);

/* The buffer for longjmp() of its outermost protected call, which lies on the native stack; or 0. */
uint64_t lua_outermost_jump(struct lua *lua, uint64_t state);

/* Puts the address of each C function that the state is in into the set. */
void lua_note_natives(struct lua *lua, uint64_t state, struct map *natives);

void lua_read_stack(struct lua *lua, uint64_t state, struct script_moment moment, struct script_stack *stack);
