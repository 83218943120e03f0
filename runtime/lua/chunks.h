/* How Lua's tracebacks name a chunk and a function that has no name. LuaJIT's do the same. */
#pragma once

#include "runtime/script_reader.h"

/* `source` is "@FILE", "=NAME" or the chunk's own text. NULL gives NULL. */
const char *lua_chunk_file(struct arena *arena, const char *source);

/* "main chunk", or "function <shop.lua:12>". `file` may be NULL. */
const char *lua_chunk_function(struct arena *arena, const char *file, uint64_t first_line);
