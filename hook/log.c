#include "hook/log.h"

#include "cmd/program.h"
#include "report/format/escape.h"

void log_line(struct arena *arena, const struct settings *settings, int priority, const char *subject, const char *line)
{
	if (priority == LOG_ERR || priority == LOG_WARNING)
		program_complain(subject, line);
	if (!settings->syslog)
		return;

	/* Escaping makes four bytes of one at most, so the text stays in the buffer. */
	struct writer *text = arena_new(arena, struct writer);
	writer_start(text, -1);
	escape_text(text, arena_string(arena, arena_printf(arena, "%s: %s", subject, line), sizeof text->buffer / 4));
	openlog("corewalk-hook", 0, LOG_DAEMON);
	syslog(priority, "%.*s", (int)text->used, text->buffer);
	closelog();
}
