/* --timeout. When the time is up, work settles for less: see base/deadline.h. Work that still does not end is given up.
 */
#pragma once

/* 0 is no limit. `subject` is for the last message, and must stay valid. */
void timeout_start(double seconds, const char *subject);

/* For a stream that ended early. If it took all the time, the walk of what came gets a little more. */
void timeout_after_input(void);

/* Printing is not timed, since a pager may hold it up. */
void timeout_end(void);
