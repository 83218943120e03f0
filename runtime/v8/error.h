/* Why V8 ended the process. It keeps no record, so this is read from the frames through which it did. */
#pragma once

#include "runtime/v8/engine.h"

void v8_error_explain(struct v8 *v8, const struct incident *incident, struct findings *out);
