/* The text of one value in the making. */
#pragma once

#include "value/dwarf/scopes.h"
#include "value/value.h"

enum {
	SHEET_MAX_TEXT = 32768
};

struct sheet_limits {
	size_t text;       /* past so many bytes, whatever is open ends in "..." */
	unsigned depth;    /* of structures and containers within each other */
	unsigned elements; /* of one container */
	unsigned characters;
};

struct sheet {
	struct variables *variables;
	struct process *process;
	struct sheet_limits limits;
	unsigned steps;
	bool has_known;      /* some part could be read */
	const char *failure; /* why the first that could not, could not */
	size_t length;
	char text[SHEET_MAX_TEXT];
};

void sheet_add(struct sheet *sheet, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether another member or element may be added. Counts a step. */
bool sheet_has_room(struct sheet *sheet);

/* Reads bits of a value. If it cannot, it writes why and returns false. */
bool sheet_read(struct sheet *sheet, const struct value *value, uint64_t offset, unsigned size, uint64_t *bits);

/* Writes the mark for a value that has failed. */
void sheet_fail(struct sheet *sheet, const char *failure);

/* Writes `count` characters from `first` on in quotes, or with `to_nul` those before a NUL. */
void sheet_text(struct sheet *sheet, struct value first, uint64_t count, bool to_nul);

/* Writes a character as it stands between those quotes. One of `is_wide` type is a code point. */
void sheet_character(struct sheet *sheet, uint64_t character, bool is_wide, char quote);
