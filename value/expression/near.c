#include "value/expression/near.h"

#include <ctype.h>

enum {
	MAX_LENGTH = 64,
	MAX_BASES = 256,
};

/* How many letters have to be added, dropped, changed or swapped. Case does not count. */
static size_t distance_of(const char *a, size_t a_length, const char *b, size_t b_length)
{
	uint8_t table[MAX_LENGTH + 1][MAX_LENGTH + 1];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			uint64_t best = i + j;
			if (i && j) {
				bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
				best = min_u64(min_u64(table[i - 1][j], table[i][j - 1]) + 1,
					       table[i - 1][j - 1] + (unsigned)differs);
			}
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = min_u64(best, table[i - 2][j - 2] + 1u);
			table[i][j] = (uint8_t)best;
		}
	}
	return table[a_length][b_length];
}

void near_offer(void *context, const char *name)
{
	struct near *near = context;
	size_t wanted = strlen(near->wanted), length = strnlen(name, MAX_LENGTH + 1), allowed = (wanted + 1) / 3;

	if (wanted > MAX_LENGTH || length > MAX_LENGTH || length + allowed < wanted || wanted + allowed < length)
		return;
	size_t distance = distance_of(near->wanted, wanted, name, length);
	if (distance > allowed || (near->count && distance > near->distance) || strcmp(name, near->wanted) == 0)
		return;
	if (distance < near->distance)
		near->count = 0;
	near->distance = distance;
	for (size_t i = 0; i < near->count; i++)
		if (strcmp(near->names[i], name) == 0)
			return;
	if (near->count < NEAR_MAX_NAMES)
		near->names[near->count++] = name;
}

static void offer_members(struct near *near, struct type *type, unsigned *bases)
{
	vec_each (member, &type_complete(type)->members) {
		if (member->name)
			near_offer(near, member->name);
		else if (++*bases < MAX_BASES)
			offer_members(near, member->type, bases);
	}
}

void near_offer_members(struct near *near, struct type *type)
{
	unsigned bases = 0;

	offer_members(near, type, &bases);
}

const char *near_advice(struct arena *arena, const struct near *near)
{
	const char *text = "; did you mean ";

	for (size_t i = 0; i < near->count; i++)
		text = arena_printf(arena, "%s%s%s", text, near->names[i],
				    i + 1 == near->count   ? "?"
				    : i + 2 == near->count ? " or "
							   : ", ");
	return near->count ? text : "";
}
