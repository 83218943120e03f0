/* zstd, xz, lz4, gzip and zlib as flows. Frames that follow one another are joined. */
#pragma once

#include "core/input/flow.h"

/* NULL unless `start`, which was peeked from the flow, has the magic number of one of them. */
struct flow *decompress_open(struct arena *arena, struct flow *packed, struct bytes start);

/* If the bytes begin an archive or a compressed form that is not read here, a message that says so; or NULL. */
const char *decompress_refusal(struct bytes start);
