/* What the rules for faults share. */
#pragma once

#include "cause/inquiry.h"

enum {
	FAULT_MAX_OPERAND_SIZE = 64
};

struct fault {
	struct inquiry *inquiry;
	struct process *process;
	const struct incident *incident;
	struct report_crash *crash;
	struct instruction_details instruction; /* all zeros unless the architecture can describe it */
};

/* A finding that blames the faulting frame. */
__attribute__((format(printf, 4, 5))) static inline struct finding
fault_conclude(const struct fault *fault, const char *kind, const char *reason, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *what = arena_vprintf(fault->inquiry->arena, format, arguments);
	va_end(arguments);
	return (struct finding){.kind = kind,
				.reason = reason,
				.what = what,
				.blamed = task_frame(fault->incident->task, fault->incident->frame)};
}

/* "read of", "write to", or "access to" where the instruction does not tell. */
static inline const char *fault_access_phrase(const struct fault *fault)
{
	const char *access = fault->crash->access;

	return !access ? "access to" : strcmp(access, "read") == 0 ? "read of" : "write to";
}
