/* Whether the call before a return address can be what led to a frame. This is what tells a live return address from
 * one that a finished call left on the stack. */
#pragma once

#include "unwind/cursor.h"

enum link {
	LINK_REFUTED, /* there is no call, or it leads elsewhere */
	LINK_POSSIBLE,
	LINK_PROVEN,
};

/* With no frame between the two. Tail calls leave none. */
enum link link_direct(struct walker *walker, const struct cursor *callee, const struct cursor *caller);

/* With any frames between them. */
enum link link_across_gap(struct walker *walker, const struct cursor *callee, const struct cursor *caller);

/* For a callee whose code is missing, so that nothing can be refuted: whether there are signs of a frame between the
 * two. */
bool link_shows_gap(struct walker *walker, const struct cursor *callee, const struct cursor *caller);
