/* Steps over many plain frames in one loop. */
#pragma once

#include "process/frame.h"
#include "unwind/cursor.h"

/* Moves the cursor for as long as its row is plain, sp rises, and the caller's address is known to be an ordinary one:
 * then CFI is the first method of the chain, and no check could refuse its step. It stops before a frame whose sp is
 * `barrier`. Stores at most `room` callers, and returns how many. */
size_t stride_out(struct walker *walker, struct cursor *cursor, uint64_t barrier, struct frame *callers, size_t room);
