/* Keeps one crash's reports from taking much of the quota. The slim core still has all frames. */
#pragma once

#include "report/report.h"

/* Cuts each stack to `most` frames as they are shown, and the threads and tasks in proportion, with a warning.
 * Returns how many frames are left. */
size_t shorten_report(struct arena *arena, struct report *report, size_t most);
