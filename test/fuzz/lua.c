/* Lua's structures and bytecode. See test/support/fuzz_script.h. */
#include "runtime/lua/names.h"
#include "runtime/lua/stack.h"

#include "test/support/fuzz_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const versions[] = {"5.3", "5.4"};
	struct arena arena = {0};
	struct script_stack stack = {0};
	struct lua lua = {.reader = fuzz_script_reader(&arena, data, size)};
	struct map natives = {0};

	lua_choose_layout(&lua, versions[size % COUNT_OF(versions)]);
	lua_is_state(&lua, FAKE_MEMORY_AT);
	lua_outermost_jump(&lua, FAKE_MEMORY_AT);
	lua_note_natives(&lua, FAKE_MEMORY_AT, &natives);
	lua_read_stack(&lua, FAKE_MEMORY_AT, (struct script_moment){0}, &stack);
	lua_called_name(&lua.reader, FAKE_MEMORY_AT, size / LUA_INSTRUCTION_SIZE % UINT8_MAX);
	arena_free(&arena);
	return 0;
}
