/* The values, mappings, environment and instructions that were asked for, as JSON. */
#pragma once

#include "report/format/json_writer.h"

/* Writes nothing for NULL. */
void json_answers(struct json *json, const struct report_answers *answers);

/* What a thread's registers point at. */
void json_register_targets(struct json *json, const struct report_thread *thread);
