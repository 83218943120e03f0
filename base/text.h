/* Strings, and text files as users bring them. */
#pragma once

#include "base/reader.h"

static inline bool text_begins_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The size of the byte order mark that the text begins with, or 0. It looks at no more than `size` bytes, and at
 * none behind a NUL. */
static inline size_t text_mark_size(const char *text, size_t size)
{
	static const char mark[] = "\xef\xbb\xbf";

	return size >= strlen(mark) && text_begins_with(text, mark) ? strlen(mark) : 0;
}

/* The part of a path behind its last slash. */
static inline const char *text_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
