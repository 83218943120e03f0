#include "value/expression/tokens.h"

#include "base/text.h"
#include "cfi/number.h"

#include <ctype.h>
#include <errno.h>

static bool is_in_word(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '$' || character & 0x80;
}

const char *tokens_here(struct evaluation *evaluation)
{
	while (isspace((unsigned char)*evaluation->next))
		evaluation->next++;
	return evaluation->next;
}

bool tokens_take(struct evaluation *evaluation, const char *token)
{
	static const char *const pairs[] = {"&&", "||", "<<", ">>", "<=", ">=", "==", "!=", "->", "::", "++", "--"};
	const char *here = tokens_here(evaluation);
	size_t length = strlen(token);

	if (evaluation->error || !text_begins_with(here, token) || (is_in_word(*token) && is_in_word(here[length])))
		return false;
	for (size_t i = 0; i < COUNT_OF(pairs) && length == 1; i++)
		if (text_begins_with(here, pairs[i]))
			return false;
	evaluation->next += length;
	return true;
}

void tokens_expect(struct evaluation *evaluation, const char *token)
{
	if (!tokens_take(evaluation, token))
		evaluation_fail(evaluation, evaluation->next, "'%s' is missing", token);
}

const char *tokens_identifier(struct evaluation *evaluation)
{
	const char *start = tokens_here(evaluation);

	if (evaluation->error || isdigit((unsigned char)*start) || !is_in_word(*start))
		return NULL;
	while (is_in_word(*evaluation->next))
		evaluation->next++;
	return arena_string(evaluation->arena, start, (size_t)(evaluation->next - start));
}

static const char *name_part(struct evaluation *evaluation, bool with_arguments)
{
	const char *start = tokens_here(evaluation), *end = *start == '\'' ? strchr(start + 1, '\'') : NULL;
	int depth = 0;

	if (end && !evaluation->error) {
		evaluation->next = end + 1;
		return arena_string(evaluation->arena, start + 1, (size_t)(end - start - 1));
	}
	const char *word = tokens_identifier(evaluation);
	if (!word || !with_arguments || *evaluation->next != '<')
		return word;
	for (end = evaluation->next; *end && (depth += (*end == '<') - (*end == '>'));)
		end++;
	if (!*end)
		return word;
	evaluation->next = end + 1;
	return arena_string(evaluation->arena, start, (size_t)(evaluation->next - start));
}

const char *tokens_name(struct evaluation *evaluation, bool with_arguments)
{
	const char *name = text_begins_with(tokens_here(evaluation), "::") ? "" : name_part(evaluation, with_arguments);

	while (name && tokens_take(evaluation, "::")) {
		const char *part = name_part(evaluation, with_arguments);
		name = part ? arena_printf(evaluation->arena, "%s::%s", name, part) : NULL;
	}
	return name;
}

static struct value integer_literal(struct evaluation *evaluation, const char *start)
{
	bool is_binary = start[0] == '0' && tolower((unsigned char)start[1]) == 'b', is_unsigned = false;
	uint64_t size = sizeof(int32_t), word = evaluation->process->encoding.word;
	char *end;

	errno = 0;
	uint64_t number = strtoull(start + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
	for (unsigned longs = 0; *end && strchr("uUlL", *end); end++) {
		is_unsigned |= tolower((unsigned char)*end) == 'u';
		if (tolower((unsigned char)*end) == 'l')
			size = longs++ ? sizeof(uint64_t) : word;
	}
	evaluation->next = end;
	if (errno || is_in_word(*end))
		return evaluation_fail(evaluation, start, errno ? "the number is too large" : "this is no number");
	if (number > (is_unsigned || *start == '0' ? UINT32_MAX : INT32_MAX))
		size = sizeof(uint64_t);
	is_unsigned |= number >> (size * 8 - 1);
	return value_computed(evaluation->process, evaluation_integer(evaluation, size, !is_unsigned), number);
}

static struct value number_literal(struct evaluation *evaluation, const char *start)
{
	char *end, after = start[strspn(start, "0123456789")];

	if (after != '.' && tolower((unsigned char)after) != 'e')
		return integer_literal(evaluation, start);
	double real = strtod(start, &end);
	size_t size = *end == 'f' ? sizeof(float) : sizeof(double);
	evaluation->next = end + (*end == 'f');
	return value_computed(evaluation->process, evaluation_real(evaluation, size), real_to_bits(real, size));
}

static uint8_t next_character(const char **text)
{
	static const char letters[] = "abtnvfr";
	const char *at = (*text)++;
	unsigned code = 0;

	if (*at != '\\' || !at[1])
		return (uint8_t)*at;
	for (; *text - at <= 3 && **text >= '0' && **text <= '7'; ++*text)
		code = code * 8 + (unsigned)(**text - '0');
	if (*text > at + 1)
		return (uint8_t)code;
	const char *letter = strchr(letters, *(*text)++);
	return (uint8_t)(letter ? '\a' + (letter - letters) : at[1]);
}

static struct value string_literal(struct evaluation *evaluation, const char *start)
{
	uint8_t *bytes = arena_array(evaluation->arena, strlen(start), uint8_t);
	struct storage *storage = arena_new(evaluation->arena, struct storage);
	const char *at = start + 1;
	size_t length = 0;

	while (*at && *at != '"')
		bytes[length++] = next_character(&at);
	if (!*at)
		return evaluation_fail(evaluation, start, "the string has no end");
	evaluation->next = at + 1;
	length++;
	storage->pieces[storage->count++] = (struct piece){PIECE_BYTES, .size = length * 8, .bytes = {bytes, length}};
	return (struct value){.process = evaluation->process,
			      .type = type_array(evaluation->arena, evaluation_character(evaluation), length),
			      .storage = storage};
}

bool tokens_literal(struct evaluation *evaluation, struct value *value)
{
	const char *start = tokens_here(evaluation), *end = start + 1;

	if (isdigit((unsigned char)start[*start == '.'])) {
		*value = number_literal(evaluation, start);
		return true;
	}
	if (*start == '"') {
		*value = string_literal(evaluation, start);
		return true;
	}
	if (*start != '\'' || !*end)
		return false;
	uint8_t character = next_character(&end);
	if (*end != '\'')
		return false;
	evaluation->next = end + 1;
	*value = value_computed(evaluation->process, evaluation_character(evaluation), character);
	return true;
}
