#include "runtime/ruby/objects.h"

#include "runtime/ruby/fields.h"

/* The table of symbols is private to symbol.c, so no header describes it: a count, a hash table, and an array of
 * blocks, each with a string and a symbol for each of its IDs. */
enum {
	SYMBOLS_BLOCKS = 2 * SCRIPT_WORD,
	SYMBOLS_SIZE = 3 * SCRIPT_WORD,
	IDS_PER_BLOCK = 512,
	WORDS_PER_ID = 2,
	MIN_SYMBOLS = 1024, /* the core classes alone have more; lower IDs are operators, which are their own numbers */
	MAX_SYMBOLS = 1 << 28,
	MAX_VARIABLES_SIZE = 1 << 20,
};

bool ruby_is(struct script_reader *reader, uint64_t value, unsigned mask, unsigned type)
{
	return value % SCRIPT_WORD == 0 &&
	       (script_get(reader, value, OBJECT_FLAGS) & script_number(reader, mask)) == script_number(reader, type);
}

const char *ruby_string(struct script_reader *reader, uint64_t string)
{
	if (!ruby_is(reader, string, TYPE_MASK, TYPE_STRING))
		return NULL;
	if (script_get(reader, string, OBJECT_FLAGS) & script_number(reader, STRING_OUTSIDE))
		return script_text(reader, script_get(reader, string, STRING_POINTER),
				   script_get(reader, string, STRING_LENGTH));
	return script_text(reader, string + script_number(reader, STRING_INSIDE), SCRIPT_UP_TO_NUL);
}

uint64_t ruby_element(struct script_reader *reader, uint64_t array, uint64_t index)
{
	if (!ruby_is(reader, array, TYPE_MASK, TYPE_LIST))
		return 0;
	bool inside = script_get(reader, array, OBJECT_FLAGS) & script_number(reader, ARRAY_IS_INSIDE);
	uint64_t first =
		inside ? array + script_number(reader, ARRAY_INSIDE) : script_get(reader, array, ARRAY_POINTER);

	return script_word(reader, first + index * SCRIPT_WORD);
}

const char *ruby_id_name(struct script_reader *reader, uint64_t symbols, uint64_t id)
{
	uint64_t number = id < MIN_SYMBOLS ? id : id >> script_number(reader, ID_SHIFT);

	if (!symbols || number > script_uint(reader, symbols, sizeof(uint32_t)))
		return NULL;
	uint64_t block = ruby_element(reader, script_word(reader, symbols + SYMBOLS_BLOCKS), number / IDS_PER_BLOCK);
	return ruby_string(reader, ruby_element(reader, block, number % IDS_PER_BLOCK * WORDS_PER_ID));
}

uint64_t ruby_find_symbols(struct script_reader *reader, uint64_t start, uint64_t end)
{
	for (uint64_t at = start; at + SYMBOLS_SIZE <= end && at - start < MAX_VARIABLES_SIZE; at += SCRIPT_WORD) {
		uint64_t count = script_word(reader, at);
		if (count < MIN_SYMBOLS || count > MAX_SYMBOLS)
			continue;
		const char *plus = ruby_id_name(reader, at, '+'), *minus = plus ? ruby_id_name(reader, at, '-') : NULL;
		if (minus && strcmp(plus, "+") == 0 && strcmp(minus, "-") == 0)
			return at;
	}
	return 0;
}
