#include "journal/entry.h"

#include "base/text.h"
#include "hook/settings.h"

#include <signal.h>

enum {
	MICROSECONDS = 1000000
};

/* "" if the entry lacks it. */
static const char *field(struct arena *arena, sd_journal *journal, const char *name)
{
	const void *data;
	size_t size, skipped = strlen(name) + 1;

	if (sd_journal_get_data(journal, name, &data, &size) < 0 || size < skipped)
		return "";
	return arena_string(arena, (const char *)data + skipped, size - skipped);
}

/* Anyone can log the message's ID, but only journald sets the fields that begin with an underscore. systemd-coredump
 * logs as the crashed process's user, so its unit is the proof. A user's own units go by another field. */
static bool is_systemds(struct arena *arena, sd_journal *journal)
{
	const char *unit = field(arena, journal, "_SYSTEMD_UNIT");

	return text_begins_with(unit, "systemd-coredump@") || strcmp(unit, "systemd-coredumpd.service") == 0 ||
	       strcmp(field(arena, journal, "_UID"), "0") == 0;
}

const char *journal_read_crash(struct arena *arena, sd_journal *journal, struct journal_crash *crash)
{
	const struct {
		const char *name;
		uint64_t *number, most;
	} numbers[] = {
		{"COREDUMP_PID", &crash->pid, INT32_MAX},         {"COREDUMP_UID", &crash->uid, UINT32_MAX - 1},
		{"COREDUMP_GID", &crash->gid, UINT32_MAX - 1},    {"COREDUMP_SIGNAL", &crash->signal, NSIG - 1},
		{"COREDUMP_TIMESTAMP", &crash->time, UINT64_MAX}, {"COREDUMP_RLIMIT", &crash->limit, UINT64_MAX},
	};

	if (!is_systemds(arena, journal))
		return "systemd-coredump did not write it";
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (!settings_parse_number(field(arena, journal, numbers[i].name), numbers[i].most, numbers[i].number))
			return arena_printf(arena, "it has no valid %s", numbers[i].name);
	const char *dumpable = field(arena, journal, "COREDUMP_DUMPABLE");
	crash->may_be_secret = *dumpable && strcmp(dumpable, "1") != 0;
	crash->time /= MICROSECONDS;
	crash->file = field(arena, journal, "COREDUMP_FILENAME");
	return *crash->file == '/' ? NULL : "it names no core file; see Storage= in coredump.conf(5), and ulimit -c";
}
