/* What two units share, for dwz to move and for LTO to inline across. */
#pragma once

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif
int poke(int value);
int run(int count);
#ifdef __cplusplus
}
#endif

ALWAYS_INLINE int shared(int value, int (*call)(int))
{
	int sum = 0;

	for (int round = 0; round <= value; round++) {
		int part = call(value + round); /* @shared */
		if (__builtin_expect(part < 0, 0))
			abort();
		sum += part;
	}
	return sum;
}
