#include "base/vec.h"

#include <string.h>

enum {
	DIGIT_BITS = 8,
	DIGITS = 1 << DIGIT_BITS,
};

static uint64_t key_at(const char *elements, size_t index, size_t size)
{
	return *(const uint64_t *)(elements + index * size);
}

/* A call would take longer than the copy. An element has a key, so it is no smaller than one. */
static inline void copy_element(char *to, const char *from, size_t size)
{
	const size_t step = sizeof(uint64_t);

	for (size_t done = 0; done + step < size; done += step)
		memcpy(to + done, from + done, step);
	memcpy(to + size - step, from + size - step, step);
}

static void sort_by_digit(const char *from, char *to, size_t count, size_t size, unsigned shift)
{
	size_t places[DIGITS] = {0}, before = 0;

	for (size_t i = 0; i < count; i++)
		places[(key_at(from, i, size) >> shift) % DIGITS]++;
	for (size_t digit = 0; digit < DIGITS; digit++) {
		size_t with_digit = places[digit];
		places[digit] = before;
		before += with_digit;
	}
	for (size_t i = 0; i < count; i++)
		copy_element(to + places[(key_at(from, i, size) >> shift) % DIGITS]++ * size, from + i * size, size);
}

void sort_by_key(struct arena *arena, void *elements, size_t count, size_t size)
{
	uint64_t differing = 0;
	bool sorted = true;

	for (size_t i = 1; i < count; i++) {
		differing |= key_at(elements, i, size) ^ key_at(elements, 0, size);
		sorted &= key_at(elements, i - 1, size) <= key_at(elements, i, size);
	}
	if (sorted)
		return;
	char *spare = arena_resize(arena, NULL, count, size), *from = elements;
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		if ((differing >> shift) % DIGITS == 0)
			continue;
		char *to = from == spare ? elements : spare;
		sort_by_digit(from, to, count, size, shift);
		from = to;
	}
	if (from == spare)
		memcpy(elements, spare, count * size);
	arena_release(arena, spare);
}
