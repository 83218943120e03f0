/* A crash as systemd-coredump logs it. */
#pragma once

#include "base/arena.h"

#include <systemd/sd-journal.h>

#define JOURNAL_CRASH_MATCH "MESSAGE_ID=fc2e22bc6ee647b6b90729ab34a250b1"

struct journal_crash {
	const char *file; /* the core */
	uint64_t pid, uid, gid, signal, time, limit;
	bool may_be_secret; /* systemd says that the user must not see the process's memory */
};

/* Reads the current entry. Returns why it is not to be used, or NULL. */
const char *journal_read_crash(struct arena *arena, sd_journal *journal, struct journal_crash *crash);
