/* Groups as one HTML page. */
#pragma once

#include "base/writer.h"
#include "group/groups.h"

void group_page_write(struct writer *out, const struct groups *groups);
