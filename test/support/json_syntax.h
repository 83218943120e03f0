/* A strict check of JSON's grammar and of its UTF-8. json-c takes too much that is not JSON, and builds a tree. */
#pragma once

#include "base/reader.h"

/* Whether the bytes are one value, with nothing but white space around it. */
bool json_syntax_is_valid(struct bytes document);
