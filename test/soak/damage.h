/* A few changes to a sample's files: how they are chosen, made, undone and saved. */
#pragma once

#include "test/soak/sample.h"

#include <stdio.h>

enum {
	MAX_EDITS = 8,
	MAX_EDIT_SIZE = 32,
};

struct edit {
	size_t file; /* its place among the sample's */
	uint64_t offset;
	size_t size; /* 0 cuts the file there */
	uint8_t bytes[MAX_EDIT_SIZE];
};

/* It holds no pointer, so that another process can read it. */
struct damage {
	unsigned variant; /* for sample_run() */
	size_t count;
	struct edit edits[MAX_EDITS];
};

void damage_choose(const struct sample *sample, uint64_t seed, struct damage *damage);

/* Makes the changes, calls sample_run(), and undoes them. */
bool damage_run(struct sample *sample, const struct damage *damage);

/* As lines of text. Reading fails if they do not fit the sample. */
void damage_write(const struct damage *damage, FILE *file);
bool damage_read(const struct sample *sample, FILE *file, struct damage *damage);
