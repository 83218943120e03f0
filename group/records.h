/* Divides a file into records. A record is a line, an object whose first line is only its brace, as jq indents it, or
 * an element of an array. A damaged record does not take the next one with it. */
#pragma once

#include "group/skimmer.h"

#include <stdio.h>

struct records {
	FILE *file;
	char *text, *thread_text; /* for the two skimmers; without the second, no thread is kept */

	uint64_t newlines;
	bool in_array, ended;

	/* Of the last record. */
	uint64_t first_line;
	struct skimmer top;    /* down to the members of `crash` and `examples` */
	struct skimmer thread; /* the first thread, with its first frames */
};

/* False at the file's end, or at an error that ferror() then shows. A record may be blank. */
bool records_next(struct records *records);
