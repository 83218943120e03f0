#include "test/support/json_syntax.h"

#include <ctype.h>

struct cursor {
	const uint8_t *at, *end;
};

static bool take_between(struct cursor *cursor, unsigned low, unsigned high)
{
	if (cursor->at == cursor->end || *cursor->at < low || *cursor->at > high)
		return false;
	cursor->at++;
	return true;
}

static bool take(struct cursor *cursor, char wanted)
{
	return take_between(cursor, (unsigned)wanted, (unsigned)wanted);
}

static bool take_one_of(struct cursor *cursor, const char *set)
{
	return cursor->at < cursor->end && *cursor->at && strchr(set, *cursor->at) &&
	       take_between(cursor, 0, UINT8_MAX);
}

static bool take_word(struct cursor *cursor, const char *word)
{
	while (*word && take(cursor, *word))
		word++;
	return !*word;
}

static void skip_spaces(struct cursor *cursor)
{
	while (cursor->at < cursor->end && *cursor->at <= ' ' && take_one_of(cursor, " \n\t\r"))
		;
}

static bool take_mark(struct cursor *cursor, char mark)
{
	skip_spaces(cursor);
	return take(cursor, mark);
}

static bool take_digits(struct cursor *cursor)
{
	const uint8_t *start = cursor->at;

	while (take_between(cursor, '0', '9'))
		;
	return cursor->at > start;
}

static bool take_number(struct cursor *cursor)
{
	take(cursor, '-');
	if (!(take(cursor, '0') || take_digits(cursor)) || (take(cursor, '.') && !take_digits(cursor)))
		return false;
	if (!take_one_of(cursor, "eE"))
		return true;
	take_one_of(cursor, "+-");
	return take_digits(cursor);
}

static bool take_escape(struct cursor *cursor)
{
	if (!take(cursor, 'u'))
		return take_one_of(cursor, "\"\\/bfnrt");
	for (int i = 0; i < 4; i++)
		if (cursor->at == cursor->end || !isxdigit(*cursor->at++))
			return false;
	return true;
}

/* The ranges are those of RFC 3629, which has no surrogates and no long forms. */
static bool take_continuation(struct cursor *cursor, unsigned first)
{
	unsigned low = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
	unsigned high = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;

	return first >= 0xc2 && first <= 0xf4 && take_between(cursor, low, high) &&
	       (first < 0xe0 || take_between(cursor, 0x80, 0xbf)) && (first < 0xf0 || take_between(cursor, 0x80, 0xbf));
}

static bool take_rest_of_string(struct cursor *cursor)
{
	while (cursor->at < cursor->end) {
		unsigned byte = *cursor->at++;
		if (byte == '"')
			return true;
		if (byte < ' ' || (byte == '\\' && !take_escape(cursor)) ||
		    (byte >= 0x80 && !take_continuation(cursor, byte)))
			return false;
	}
	return false;
}

static bool take_value(struct cursor *cursor);

static bool take_members(struct cursor *cursor, char closing)
{
	if (take_mark(cursor, closing))
		return true;
	do {
		if (closing == '}' &&
		    !(take_mark(cursor, '"') && take_rest_of_string(cursor) && take_mark(cursor, ':')))
			return false;
		if (!take_value(cursor))
			return false;
	} while (take_mark(cursor, ','));
	return take(cursor, closing);
}

static bool take_value(struct cursor *cursor)
{
	if (take_mark(cursor, '"'))
		return take_rest_of_string(cursor);
	if (take(cursor, '{'))
		return take_members(cursor, '}');
	if (take(cursor, '['))
		return take_members(cursor, ']');
	if (take(cursor, 'n'))
		return take_word(cursor, "ull");
	if (take(cursor, 't'))
		return take_word(cursor, "rue");
	return take(cursor, 'f') ? take_word(cursor, "alse") : take_number(cursor);
}

bool json_syntax_is_valid(struct bytes document)
{
	if (!document.size)
		return false;
	struct cursor cursor = {document.data, document.data + document.size};
	bool valid = take_value(&cursor);

	skip_spaces(&cursor);
	return valid && cursor.at == cursor.end;
}
