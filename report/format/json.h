/* What the files of the JSON format share. */
#pragma once

#include "report/format/json_writer.h"

/* The text of each site's members, by its ID. Thousands of frames can stand at one site. */
struct kept_sites {
	struct arena *arena;
	struct kept_site {
		const char *method;
		struct writer_piece members;
	} * at;
};

/* Writes the member "frames". */
void json_frames(struct json *json, const struct report_thread *stack, const struct kept_sites *sites);

/* Writes the member "tasks". `tasks` may be NULL. */
void json_tasks(struct json *json, struct arena *arena, const struct report_tasks *tasks,
		const struct kept_sites *sites);
