#pragma once

#include "report/format/json_writer.h"

/* Writes the member "heap", unless that is NULL. */
void json_heap(struct json *json, const struct report_heap *heap);
