/* zstd, xz, lz4, gzip and zlib as flows. Frames that follow one another are joined. */
#pragma once

#include "core/input/flow.h"

/* NULL unless `start`, which was peeked from the flow, has the magic number of one of them. */
struct flow *decompress_open(struct arena *arena, struct flow *packed, struct bytes start);
