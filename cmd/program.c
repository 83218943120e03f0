#include "cmd/program.h"

#include "report/format/escape.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static bool parsing;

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

static ssize_t write_escaped(void *cookie, const char *text, size_t size)
{
	char line[BUFSIZ + 1];
	struct writer out;

	(void)cookie;
	writer_start(&out, STDERR_FILENO);
	for (size_t at = 0; at < size;) {
		const char *end = memchr(text + at, '\n', size - at);
		size_t length = end ? (size_t)(end - text) - at : size - at;
		length = length < BUFSIZ ? length : BUFSIZ;
		memcpy(line, text + at, length);
		line[length] = '\0';
		escape_text(&out, line);
		at += length;
		if (at < size && text[at] == '\n')
			writer_char(&out, text[at++]);
	}
	writer_flush(&out);
	return (ssize_t)size;
}

/* argp leaves by exit() after --help. */
static void check_help(void)
{
	if (parsing && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
		program_complain("standard output", strerror(errno));
		_exit(EXIT_NO_REPORT);
	}
}

error_t program_parse(const struct argp *argp, int argc, char **argv, int *first_operand, void *input)
{
	/* getopt() writes to stderr itself. */
	FILE *plain = stderr, *escaping = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_escaped});

	if (!escaping || atexit(check_help) != 0)
		return ENOMEM;
	stderr = escaping;
	parsing = true;
	error_t failure = argp_parse(argp, argc, argv, 0, first_operand, input);
	parsing = false;
	stderr = plain;
	fclose(escaping);
	return failure;
}
