/* What the half without privilege leaves behind. It writes to files that have no name, and those of a crash that is
 * stored get one later, so that nothing half-written is ever seen. */
#pragma once

#include "hook/settings.h"
#include "report/report.h"

enum {
	OUTCOME_NAME_SIZE = 16,
	OUTCOME_SIGNATURE_SIZE = 17,
	OUTCOME_CAUSE_SIZE = 512,
};

struct outputs {
	int json, text, slim; /* in memory */
	int full;             /* on the store's disk, or -1 */
	uint64_t full_room;
};

/* Nothing in this can be trusted. */
struct outcome {
	uint8_t walked;             /* the reports are written */
	uint8_t has_slim, has_full; /* which of the cores are whole */
	char name[OUTCOME_NAME_SIZE];
	char signature[OUTCOME_SIGNATURE_SIZE];
	char cause[OUTCOME_CAUSE_SIZE]; /* of the crash, or of the walk's failure */
};

/* An empty file in memory that the arena closes, or -1 with errno set. */
int outputs_memory_file(struct arena *arena);

/* Replaces what the two reports hold. False with errno set. */
bool outputs_write_reports(struct arena *arena, const struct outputs *outputs, const struct report *report);
