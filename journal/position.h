/* How far the journal has been followed, kept in a file across restarts. */
#pragma once

#include "base/error.h"

#include <systemd/sd-journal.h>

/* Sets the journal so that its next entry is the first crash which has not been seen. Without the file, those that
 * are there already count as seen. */
bool position_restore(struct arena *arena, sd_journal *journal, const char *path, struct error *error);

/* Records the current entry as seen. */
bool position_save(struct arena *arena, sd_journal *journal, const char *path, struct error *error);
