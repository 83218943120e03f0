/* One step of a walk, by the first method that applies. The order is the same for every architecture. */
#pragma once

#include "unwind/recipe.h"

/* A walk at one frame. It may be copied, to try a way without taking it. */
struct cursor {
	struct registers registers;
	const struct recipe *recipe; /* for registers.pc */
	enum method method;          /* that led here */
	uint64_t floor;              /* the sp or, where that is not known, an address that is not above it */
};

void cursor_start(struct walker *walker, struct cursor *cursor);

/* Moves the cursor to the caller. Unless the result is STEP_DONE, it stays where it is. */
struct step chain_step(struct walker *walker, struct cursor *cursor);
