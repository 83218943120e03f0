#include "hook/settings.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#define MAX_SIZE ((uint64_t)1 << 60) /* sums of a few cannot overflow */

enum {
	MAX_SECONDS = 24 * 60 * 60
};

const struct settings settings_default = {
	.dir = "/var/lib/corewalk",
	.keep = KEEP_SLIM,
	.quota = 1 << 30,
	.keep_free = SETTINGS_AUTOMATIC,
	.cores_per_signature = 3,
	.reports_per_signature = 100,
	.read_timeout = 300,
	.walk_timeout = 60,
	.walk_memory = 1 << 30,
	.syslog = true,
};

/* Returns what follows the digits, or NULL. */
static const char *parse_digits(const char *text, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !errno ? end : NULL;
}

bool settings_parse_number(const char *text, uint64_t most, uint64_t *value)
{
	const char *end = parse_digits(text, value);

	return end && !*end && *value <= most;
}

static bool set_size(uint64_t *field, const char *name, const char *text, struct error *error)
{
	static const char units[] = "KMGT";
	uint64_t value;
	const char *end = parse_digits(text, &value);
	const char *unit = end && *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
	unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;

	if (!end || end[unit != NULL] || value > MAX_SIZE >> shift)
		return error_set(error, "%s needs a size such as 4096, 500M or 2G, not '%s'", name, text);
	*field = value << shift;
	return true;
}

static bool set_number(uint64_t *field, uint64_t least, uint64_t most, const char *name, const char *text,
		       struct error *error)
{
	uint64_t value;

	if (!settings_parse_number(text, most, &value) || value < least)
		return error_set(error, "%s needs a number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, least,
				 most, text);
	*field = value;
	return true;
}

static bool set_keep(struct settings *settings, const char *text, struct error *error)
{
	static const char *const names[] = {[KEEP_NONE] = "none", [KEEP_SLIM] = "slim", [KEEP_FULL] = "full"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (strcmp(text, names[i]) == 0) {
			settings->keep = (enum keep)i;
			return true;
		}
	}
	return error_set(error, "keep needs slim, full or none, not '%s'", text);
}

static bool set_syslog(struct settings *settings, const char *text, struct error *error)
{
	if (strcmp(text, "yes") != 0 && strcmp(text, "no") != 0)
		return error_set(error, "syslog needs yes or no, not '%s'", text);
	settings->syslog = *text == 'y';
	return true;
}

static bool set_dir(struct settings *settings, const char *text, struct error *error)
{
	if (!*text)
		return error_set(error, "dir needs a folder");
	settings->dir = text;
	return true;
}

bool settings_set(struct settings *settings, const char *name, const char *value, struct error *error)
{
	if (strcmp(name, "dir") == 0)
		return set_dir(settings, value, error);
	if (strcmp(name, "keep") == 0)
		return set_keep(settings, value, error);
	if (strcmp(name, "quota") == 0)
		return set_size(&settings->quota, name, value, error);
	if (strcmp(name, "keep-free") == 0)
		return set_size(&settings->keep_free, name, value, error);
	if (strcmp(name, "cores-per-signature") == 0)
		return set_number(&settings->cores_per_signature, 0, UINT32_MAX, name, value, error);
	if (strcmp(name, "reports-per-signature") == 0)
		return set_number(&settings->reports_per_signature, 1, UINT32_MAX, name, value, error);
	if (strcmp(name, "read-timeout") == 0)
		return set_number(&settings->read_timeout, 1, MAX_SECONDS, name, value, error);
	if (strcmp(name, "walk-timeout") == 0)
		return set_number(&settings->walk_timeout, 1, MAX_SECONDS, name, value, error);
	if (strcmp(name, "walk-memory") == 0)
		return set_size(&settings->walk_memory, name, value, error);
	if (strcmp(name, "syslog") == 0)
		return set_syslog(settings, value, error);
	return error_set(error, "there is no setting '%s'", name);
}

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t");
}

static char *unquote(char *text)
{
	size_t length = strlen(text);

	if (length < 2 || (*text != '"' && *text != '\'') || text[length - 1] != *text)
		return text;
	text[length - 1] = '\0';
	return text + 1;
}

static bool parse_line(struct settings *settings, char *line, struct error *error)
{
	char *rest = line;

	line = trim(strsep(&rest, "#"));
	if (!*line)
		return true;
	char *name = trim(strsep(&line, "="));
	if (!line)
		return error_set(error, "NAME = VALUE is expected, not '%s'", name);
	const char *value = unquote(trim(line));
	/* The kernel starts the hook in the root folder. */
	if (strcmp(name, "dir") == 0 && *value != '/')
		return error_set(error, "dir needs an absolute path");
	/* Whoever wrote this line may have meant to keep no secrets. */
	if (strcmp(name, "keep") == 0 && !set_keep(settings, value, error)) {
		settings->keep = KEEP_NONE;
		return error_set(error, "keep needs slim, full or none, not '%s'; no core is kept", value);
	}
	return settings_set(settings, name, value, error);
}

void settings_parse(struct arena *arena, struct settings *settings, struct bytes text, struct warnings *warnings)
{
	struct error error;

	if (!text.size)
		return;
	if (memchr(text.data, 0, text.size)) {
		warnings_add(warnings, "ignored, since it is not UTF-8 text");
		return;
	}
	char *rest = arena_string(arena, (const char *)text.data, text.size);
	rest += text_mark_size(rest, SIZE_MAX);
	const char *line_end = strchr(rest, '\n') ? "\n" : "\r";
	for (unsigned number = 1; rest; number++)
		if (!parse_line(settings, strsep(&rest, line_end), &error))
			warnings_add(warnings, "line %u is ignored: %s", number, error.text);
}
