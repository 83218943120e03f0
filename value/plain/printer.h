/* The text of one value in the making, for print.c and scalar.c. */
#pragma once

#include "value/dwarf/location.h"

enum {
	PRINTER_MAX_TEXT = 2048,
	PRINTER_MAX_STRING = 200,
	PRINTER_MAX_STEPS = 100000, /* members, elements and enumerators that are looked at */
};

#define PRINTER_UNREADABLE "<unreadable>"

struct printer {
	const struct location_frame *frame;
	struct process *process;
	unsigned steps;
	unsigned states; /* a bit for each enum value_state that a part has had */
	bool is_full;
	size_t length;
	char text[PRINTER_MAX_TEXT];
};

/* A part of a variable. */
struct object {
	const struct storage *storage;
	uint64_t offset; /* in bits */
	unsigned width;  /* of a bit field, or 0 */
	Dwarf_Die type;  /* from type_of() */
};

void printer_add(struct printer *printer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Counts a step. False once the text or the steps have run out. */
bool printer_step(struct printer *printer);

/* Reads `size` bits that begin `offset` bits into the object. If it cannot, it writes why and returns false. */
bool printer_read(struct printer *printer, const struct object *object, uint64_t offset, unsigned size,
		  uint64_t *number);

/* Notes the state of a part. If that is not known, it writes why and returns false. */
bool printer_note(struct printer *printer, enum storage_state state);

/* A character as it stands between those quotes in C. */
void printer_character(struct printer *printer, uint8_t character, uint8_t quote);
