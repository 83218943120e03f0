/* A quick hash, for tables and for the cache's checksums. What users keep has a CRC from deflate.h instead. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);
