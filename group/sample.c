#include "group/sample.h"

#include <json-c/json.h>
#include <stdio.h>
#include <string.h>

static const char *text_of(struct json_object *frame, const char *key)
{
	return json_object_get_string(json_object_object_get(frame, key));
}

static int describe(struct json_object *frame, char *line, size_t room)
{
	const char *function = text_of(frame, "function"), *file = text_of(frame, "file"),
		   *number = text_of(frame, "line");

	if (!json_object_is_type(frame, json_type_object))
		return snprintf(line, room, "...");
	if (file)
		return snprintf(line, room, "%.200s  at %.150s%s%.10s", function ?: "??", file, number ? ":" : "",
				number ?: "");
	return snprintf(line, room, "%.200s  in %.150s", function ?: text_of(frame, "module_offset") ?: "??", text_of(frame, "module") ?: "??");
}

const char *sample_text(struct json_object *thread, char text[SAMPLE_SIZE])
{
	struct json_object *frames = json_object_object_get(thread, "frames");
	size_t count = json_object_is_type(frames, json_type_array) ? json_object_array_length(frames) : 0, size = 0;

	for (size_t i = 0; i < count; i++) {
		int length = describe(json_object_array_get_idx(frames, i), text + size, SAMPLE_SIZE - size);
		if (length < 0 || size + (size_t)length >= SAMPLE_SIZE)
			break;
		for (char *newline = text + size; (newline = strchr(newline, '\n'));)
			*newline = ' ';
		size += (size_t)length;
		text[size++] = '\n';
	}
	if (!size)
		return NULL;
	text[size - 1] = '\0';
	return text;
}
