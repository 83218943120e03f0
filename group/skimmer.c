#include "group/skimmer.h"

#include <string.h>

bool skimmer_ends_with(const struct skimmer *skimmer, const char *text)
{
	size_t length = strlen(text);

	return skimmer->size >= length && skimmer->size <= SKIMMER_LIMIT &&
	       memcmp(skimmer->text + skimmer->size - length, text, length) == 0;
}

static void keep(struct skimmer *skimmer, int character)
{
	if (skimmer->size < SKIMMER_LIMIT)
		skimmer->text[skimmer->size] = (char)character;
	skimmer->size += skimmer->size <= SKIMMER_LIMIT;
}

/* A run of deep values in an array becomes one. */
static void keep_placeholder(struct skimmer *skimmer)
{
	if (skimmer_ends_with(skimmer, "0,"))
		skimmer->size--;
	else
		keep(skimmer, '0');
}

static bool is_needless_space(const struct skimmer *skimmer, int character)
{
	if (character != ' ' && character != '\t' && character != '\r' && character != '\n')
		return false;
	return !skimmer->size || skimmer->size > SKIMMER_LIMIT || strchr("{[,:", skimmer->text[skimmer->size - 1]);
}

void skimmer_take(struct skimmer *skimmer, int character)
{
	bool deep = skimmer->depth > skimmer->kept_depth;

	if (skimmer->in_string) {
		skimmer->in_string = skimmer->escaped || character != '"';
		skimmer->escaped = !skimmer->escaped && character == '\\';
	} else if (character == '"') {
		skimmer->in_string = true;
	} else if (character == '{' || character == '[') {
		if (skimmer->depth + 1 == skimmer->kept_depth && ++skimmer->values > skimmer->most_values &&
		    skimmer->most_values) {
			skimmer->kept_depth--;
			skimmer->most_values = 0;
		}
		if (skimmer->depth++ == skimmer->kept_depth) {
			keep_placeholder(skimmer);
			return;
		}
	} else if ((character == '}' || character == ']') && skimmer->depth) {
		skimmer->depth--;
	} else if (is_needless_space(skimmer, character)) {
		return;
	}
	if (!deep)
		keep(skimmer, character);
}
