/* A unit's line table. */
#pragma once

#include "symbolize/dwarf/unit.h"

struct line_row {
	uint64_t address;
	uint64_t file; /* see lines_file() */
	uint32_t line, column;
	bool found;
};

/* Gives a unit without entries the table at this offset of .debug_line. */
void lines_open(struct unit *unit, uint64_t offset);

/* Fills in rows of which the address is set, in one run of the unit's line program. They must be sorted by it. */
void lines_find(struct unit *unit, struct line_row *rows, size_t count);

/* The path of the file with this number, made absolute where DWARF allows; or NULL. */
const char *lines_file(struct unit *unit, uint64_t number);

/* The 16 bytes of that file's MD5, or NULL. */
const uint8_t *lines_md5(struct unit *unit, uint64_t number);
