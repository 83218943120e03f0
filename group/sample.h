/* A report's first thread as text, to stand for its group. */
#pragma once

#include <json-c/json_types.h>
#include <stddef.h>

enum {
	SAMPLE_SIZE = 16384
};

/* One frame on each line. NULL if there is none. */
const char *sample_text(struct json_object *thread, char text[SAMPLE_SIZE]);
