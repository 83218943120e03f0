/* A walk at one frame, and the step from there by a row. */
#pragma once

#include "unwind/recipe.h"

struct cursor {
	const struct recipe *recipe; /* for registers.pc */
	enum method method;          /* that led here */
	uint64_t floor;              /* the sp or, where that is not known, an address that is not above it */
	bool after_gap;

	/* Preserved registers that a frame without full rules may have changed. The next step checks what it makes of
	 * them, so they serve the walk; but they are never shown as values. */
	struct register_set doubtful;
	struct registers registers;
};

/* Completes a cursor of which the registers are set. */
void cursor_start(struct walker *walker, struct cursor *cursor, enum method method);

/* Sets `caller` by the row, without judging the result. */
struct step cursor_follow(struct walker *walker, const struct cursor *callee, const struct row *row, enum method method,
			  struct cursor *caller);
