/* What --print, --maps, --env and --disassemble add to a report. */
#pragma once

#include "report/report.h"

struct report_value {
	const char *expression, *type;
	const char *pretty, *error;  /* one of them */
	struct report_number length; /* of a container or a text */
	size_t error_at;             /* an offset into the expression */
};

struct report_mapping {
	uint64_t start, end;
	const char *permissions; /* as "r-x" */
	const char *path;
	uint64_t file_offset;
	uint64_t dumped;  /* how many of its bytes the core holds */
	const char *name; /* of one without a file: "[vdso]", "stack of 4243" */
};

struct report_instruction {
	uint64_t address;
	const char *bytes; /* in hex */
	const char *text;
	const char *target; /* the symbol that it calls or jumps to */
	bool is_current;    /* the frame stands at it; behind a call, at that call */
};

struct report_answers {
	VEC(struct report_value) values;
	const struct report_site *scope; /* of the frame in which they were read */

	bool has_maps, has_environment, has_disassembly; /* they were asked for */
	VEC(struct report_mapping) maps;
	VEC(const char *) environment; /* NAME=VALUE */
	VEC(struct report_instruction) disassembly;
	const struct report_site *disassembled;
};
