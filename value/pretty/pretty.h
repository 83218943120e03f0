/* A value as people read it. */
#pragma once

#include "value/pretty/sheet.h"

struct pretty {
	const char *text;  /* NULL if no part of the value is known, */
	const char *error; /* and then why */
	const char *type;  /* or NULL */
	bool has_length;   /* it is a container or a text */
	uint64_t length;
};

/* At length, for an expression. */
struct pretty pretty_value(struct variables *variables, struct value value);

/* Briefly, for a frame's variable, and with what a pointer to a structure points at. The result is `plain` itself if it
 * would be the same or say nothing, and otherwise the text of `sheet`. */
const char *pretty_variable(struct variables *variables, struct value value, const char *plain, struct sheet *sheet);

/* The name of a value's type, or NULL. */
const char *pretty_type_name(struct value value);
