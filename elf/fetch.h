/* Touching a page of a mapped file maps its 15 neighbours, and the exit unmaps them. A report takes a few bytes from
 * all over a large file, or goes through a table once, and reading costs a fraction of that. For one thread only. */
#pragma once

#include "elf/image.h"

/* Whether this part of the file is so large that its bytes are worth fetching. */
bool fetch_is_worthwhile(const struct image *image, struct bytes whole);

/* The same bytes: a copy in `buffer` if they can be read, and otherwise `part` itself. After many small parts it is
 * always that, since most pages would be touched anyway. */
struct bytes fetch_bytes(const struct image *image, struct bytes part, uint8_t *buffer);

/* As bytes_string(). The result lives as long as the image. */
const char *fetch_string(const struct image *image, struct bytes table, uint64_t offset);
