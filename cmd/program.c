#include "cmd/program.h"

#include "report/format/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool program_fill_descriptors(bool usable)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", usable ? O_RDWR : O_PATH) != fd)
			return false;
	return true;
}

void program_complain(const char *subject, const char *cause)
{
	struct writer out;

	writer_start(&out, STDERR_FILENO);
	writer_printf(&out, "%s: ", program_invocation_short_name);
	escape_text(&out, subject);
	writer_text(&out, ": ");
	escape_text(&out, cause);
	writer_char(&out, '\n');
	writer_flush(&out);
}

int program_finish(struct writer *out, int status)
{
	if (writer_flush(out) || out->failure == EPIPE)
		return status;
	program_complain("standard output", strerror(out->failure));
	return EXIT_NO_REPORT;
}
