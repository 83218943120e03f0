/* Reads JSON into groups. Each record is a report, or a row that `corewalk-group --json` printed. */
#pragma once

#include "group/groups.h"

#include <stdio.h>

struct group_lines {
	struct groups *groups;
	char *text, *thread_text; /* see struct records */
	char *sample;
	struct json_tokener *tokener;
	struct json_object *parsed;
	bool by_fingerprint; /* for the lines that have one; the others count by their signature */

	/* Is told of each line that is skipped. */
	void (*complain)(void *context, const char *name, uint64_t line, const char *cause);
	void *context;
};

/* The caller sets the last three fields. Only `with_samples` do groups get a stack and times. */
struct group_lines *group_lines_new(struct groups *groups, bool with_samples);

/* Reads to the file's end, or to an error that ferror() then shows. A report's example is the path of its core; with
 * `by_place`, or where the core came from a pipe, it is the file's name and, after the first, the line's number. */
void group_lines_read(struct group_lines *lines, FILE *file, const char *name, bool by_place);
