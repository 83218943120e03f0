/* How far a soak has come. A worker writes it, in memory that it shares with the process that watches it. */
#pragma once

#include "test/soak/damage.h"

enum {
	MAX_SAMPLES = 1024,
	MAX_SAMPLE_NAME = 128,
};

struct account {
	char name[MAX_SAMPLE_NAME];
	uint64_t inputs, findings, nanoseconds; /* of the processor */
	bool broken;                            /* the clean run failed */
};

struct ledger {
	size_t count;
	struct account accounts[MAX_SAMPLES];
	uint64_t inputs, findings; /* of all */

	/* What the worker is at. A clean run has no edits. */
	struct account *current;
	struct damage damage;
	_Atomic uint64_t runs;
	_Atomic bool stopping;
};

/* An account for each folder in `inputs`, with the counts that the file has for it. NULL if there is none. */
struct ledger *ledger_open(const char *inputs, const char *path);

/* A line for each sample: its name, inputs, findings and milliseconds. */
bool ledger_save(const struct ledger *ledger, const char *path);

/* The sample that has had the least time, or NULL. */
struct account *ledger_next(struct ledger *ledger);
