/* Text from a core stays text: whatever its bytes, the output is valid UTF-8 that no terminal acts on. */
#pragma once

#include "base/writer.h"

/* For a terminal: control characters and bytes that are not UTF-8 become \xNN. */
void escape_text(struct writer *out, const char *text);

/* A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void escape_json(struct writer *out, const char *text);
