#include "journal/position.h"

#include "hook/small_file.h"
#include "journal/entry.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
	MAX_CURSOR_SIZE = 4096
};

static bool write_cursor(struct arena *arena, const char *path, const char *cursor, struct error *error)
{
	const char *draft = arena_printf(arena, "%s.new", path);
	int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);

	if (fd >= 0)
		arena_defer_close(arena, fd);
	return (fd >= 0 && dprintf(fd, "%s", cursor) >= 0 && fsync(fd) == 0 && rename(draft, path) == 0) ||
	       error_set(error, "%s", strerror(errno));
}

bool position_save(struct arena *arena, sd_journal *journal, const char *path, struct error *error)
{
	char *cursor;
	int result = sd_journal_get_cursor(journal, &cursor);

	if (result < 0)
		return error_set(error, "the journal gives no position: %s", strerror(-result));
	arena_defer(arena, free, cursor);
	return write_cursor(arena, path, cursor, error);
}

/* An empty journal has no position, which an empty file stands for. */
static bool save_end(struct arena *arena, sd_journal *journal, const char *path, struct error *error)
{
	sd_journal_seek_tail(journal);
	return sd_journal_previous(journal) > 0 ? position_save(arena, journal, path, error)
						: write_cursor(arena, path, "", error);
}

bool position_restore(struct arena *arena, sd_journal *journal, const char *path, struct error *error)
{
	struct bytes text;

	if (access(path, F_OK) != 0 && !save_end(arena, journal, path, error))
		return false;
	if (!small_file_read(arena, AT_FDCWD, path, MAX_CURSOR_SIZE, &text))
		return error_set(error, "%s", strerror(errno));
	if (sd_journal_add_match(journal, JOURNAL_CRASH_MATCH, 0) < 0)
		arena_exhausted(arena);
	if (!text.size)
		return sd_journal_seek_head(journal) >= 0 || error_set(error, "the journal cannot be read");
	const char *cursor = arena_string(arena, (const char *)text.data, text.size);
	if (sd_journal_seek_cursor(journal, cursor) < 0)
		return error_set(error, "it holds no position in the journal; delete it to follow from now on");
	/* The next entry is the recorded one itself, unless that is no crash or has been rotated away. */
	if (sd_journal_next(journal) <= 0 || sd_journal_test_cursor(journal, cursor) <= 0)
		sd_journal_seek_cursor(journal, cursor);
	return true;
}
