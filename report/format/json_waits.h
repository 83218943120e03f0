/* What a thread is blocked in, as JSON. */
#pragma once

#include "report/format/json_writer.h"

/* Each writes its member, which is null for NULL. */
void json_syscall(struct json *json, const struct report_syscall *call);
void json_waits_for(struct json *json, const struct wait *wait);
