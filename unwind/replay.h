/* The registers of frames that did not keep theirs. A set takes ten times the room of a frame, so a deep stack keeps
 * one only now and then, and the steps from there are taken again when they are asked for. */
#pragma once

#include "process/frame.h"
#include "unwind/walker.h"

enum {
	REPLAY_FIRST_FRAME = 1024, /* all before it keep their registers */
	REPLAY_DISTANCE = 128,     /* and behind it one in so many */
};

struct replay *replay_open(struct walker *walker);

/* NULL if they cannot be had. The result lasts while no frame more than REPLAY_DISTANCE away is asked for. */
const struct frame_state *replay_state(struct replay *replay, const struct stack *stack, size_t index);
