#include "runtime/lua/chunks.h"

#include "base/text.h"

enum {
	MAX_QUOTED_LENGTH = 45
};

const char *lua_chunk_file(struct arena *arena, const char *source)
{
	if (!source)
		return NULL;
	if (*source == '@' || *source == '=')
		return source + 1;
	size_t length = (size_t)min_u64(strcspn(source, "\n"), MAX_QUOTED_LENGTH);
	return arena_printf(arena, "[string \"%.*s%s\"]", (int)length, source, source[length] ? "..." : "");
}

const char *lua_chunk_function(struct arena *arena, const char *file, uint64_t first_line)
{
	if (!first_line)
		return "main chunk";
	return arena_printf(arena, "function <%s:%u>", file ? text_base_name(file) : "?", (unsigned)first_line);
}
