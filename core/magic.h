/* The first bytes of the sources that are no ELF files. */
#pragma once

#include "base/reader.h"

enum {
	MAGIC_SIZE = 4
};

static inline bool magic_is_minidump(struct bytes start)
{
	return start.size >= MAGIC_SIZE && memcmp(start.data, "MDMP", MAGIC_SIZE) == 0;
}
