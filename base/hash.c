#include "base/hash.h"

/* Every run needs it, and loading a library takes a twentieth of a small report's time. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
	return XXH3_64bits_withSeed(data, size, seed);
}
