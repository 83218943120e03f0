/* What the programs share. */
#pragma once

#include "base/writer.h"

#include <argp.h>

#define PROGRAM_VERSION "0.1.0"

enum {
	EXIT_INCOMPLETE = 1, /* there is a report, but something is missing from it */
	EXIT_NO_REPORT = 2,
};

/* Opens /dev/null in place of each standard descriptor that is closed, or a file that got its number would receive
 * what is printed. With `usable` it reads as empty and takes anything; otherwise using it still fails. */
bool program_fill_descriptors(bool usable);

/* argp_parse(), with control characters escaped in its complaints, and a failure if the help cannot be written. */
error_t program_parse(const struct argp *argp, int argc, char **argv, int *first_operand, void *input);

/* Prints "PROGRAM: SUBJECT: CAUSE" as one line on standard error, with control characters escaped. */
void program_complain(const char *subject, const char *cause);

/* Flushes standard output. Returns `status`, or EXIT_NO_REPORT after a complaint. A closed pipe is no error. */
int program_finish(struct writer *out, int status);
