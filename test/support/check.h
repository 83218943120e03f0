/* Unit tests. A file in test/unit is one program, and each TEST in it runs with a fresh arena. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

#define TEST(name)                                                     \
	static void name(struct arena *arena);                         \
	__attribute__((constructor)) static void register_##name(void) \
	{                                                              \
		check_register(#name, name);                           \
	}                                                              \
	static void name(struct arena *arena __attribute__((unused)))

/* A failed check ends its test. */
#define CHECK(condition) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_EQUAL(got, want) check_equal(__FILE__, __LINE__, #got, (uint64_t)(got), (uint64_t)(want))
#define CHECK_TEXT(got, want) check_text(__FILE__, __LINE__, #got, got, want, true)
#define CHECK_CONTAINS(got, part) check_text(__FILE__, __LINE__, #got, got, part, false)

void check_register(const char *name, void (*test)(struct arena *));
_Noreturn void check_fail(const char *file, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));
void check_equal(const char *file, int line, const char *what, uint64_t got, uint64_t want);
void check_text(const char *file, int line, const char *what, const char *got, const char *want, bool whole);

/* The next number of a sequence that depends on the seed alone (SplitMix64). */
static inline uint64_t check_random(uint64_t *seed)
{
	uint64_t value = *seed += 0x9e3779b97f4a7c15u;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9u;
	value = (value ^ value >> 27) * 0x94d049bb133111ebu;
	return value ^ value >> 31;
}
