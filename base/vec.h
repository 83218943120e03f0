/* Growing arrays in an arena, and the search of sorted ones. Growth moves the elements. */
#pragma once

#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

/* All zeros is an empty array. */
#define VEC(type)                   \
	struct {                    \
		type *at;           \
		size_t count, room; \
	}

/* A short array grows faster, since moving it costs more than the room. */
static inline size_t vec_larger_room(size_t room)
{
	return !room ? 8 : room < 32 ? 4 * room : 2 * room;
}

/* Appends the value, which may be a compound literal. */
#define vec_push(arena, vec, ...)                                                                                 \
	do {                                                                                                      \
		__auto_type pushed_to = (vec);                                                                    \
		if (pushed_to->count == pushed_to->room) {                                                        \
			size_t new_room = vec_larger_room(pushed_to->room);                                       \
			pushed_to->at =                                                                           \
				arena_resize(arena, pushed_to->at, new_room, sizeof(__typeof__(*pushed_to->at))); \
			pushed_to->room = new_room;                                                               \
		}                                                                                                 \
		pushed_to->at[pushed_to->count] = (__VA_ARGS__);                                                  \
		pushed_to->count++;                                                                               \
	} while (0)

#define vec_last(vec) (&(vec)->at[(vec)->count - 1])

/* Loops with `item` pointing at each element. */
#define vec_each(item, vec) for (__auto_type item = (vec)->at; item && item < (vec)->at + (vec)->count; item++)

#define vec_sort(vec, compare) \
	((vec)->count > 1 ? qsort((vec)->at, (vec)->count, sizeof(__typeof__(*(vec)->at)), compare) : (void)0)

static inline int compare_u64(uint64_t left, uint64_t right)
{
	return (left > right) - (left < right);
}

/* For qsort(), on elements that begin with a uint64_t key. */
static inline int compare_keys(const void *left, const void *right)
{
	return compare_u64(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Sorts elements that begin with a uint64_t key, in linear time. Those with one key keep their order. */
void sort_by_key(struct arena *arena, void *elements, size_t count, size_t size);

#define vec_sort_by_key(arena, vec) sort_by_key(arena, (vec)->at, (vec)->count, sizeof *(vec)->at)

/* Of sorted elements that begin with a uint64_t key: how many have a key that is not above `key`. */
static inline size_t count_up_to(const void *elements, size_t count, size_t size, uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;
		if (*(const uint64_t *)((const char *)elements + middle * size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

#define vec_count_up_to(vec, key) count_up_to((vec)->at, (vec)->count, sizeof *(vec)->at, key)

static inline uint64_t min_u64(uint64_t left, uint64_t right)
{
	return left < right ? left : right;
}

static inline uint64_t max_u64(uint64_t left, uint64_t right)
{
	return left > right ? left : right;
}
