/* What the configuration file and the options choose. Both use the same names. */
#pragma once

#include "base/error.h"
#include "base/reader.h"

#define SETTINGS_PATH "/etc/corewalk-hook.conf"
#define SETTINGS_AUTOMATIC UINT64_MAX

enum keep {
	KEEP_NONE,
	KEEP_SLIM,
	KEEP_FULL,
};

struct settings {
	const char *dir;
	enum keep keep;
	uint64_t quota;
	uint64_t keep_free; /* or SETTINGS_AUTOMATIC */
	uint64_t cores_per_signature, reports_per_signature;
	uint64_t read_timeout, walk_timeout; /* in seconds */
	uint64_t walk_memory;
	bool syslog;
};

extern const struct settings settings_default;

/* Decimal digits and nothing else, up to `most`. */
bool settings_parse_number(const char *text, uint64_t most, uint64_t *value);

/* `value` must outlive the settings, which are unchanged after an error. */
bool settings_set(struct settings *settings, const char *name, const char *value, struct error *error);

/* Takes lines of NAME = VALUE. A bad line costs a warning and nothing else, since a crash will not come again. */
void settings_parse(struct arena *arena, struct settings *settings, struct bytes text, struct warnings *warnings);
