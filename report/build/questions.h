/* What the user asks of a process beyond its stacks. */
#pragma once

#include "report/report.h"

struct questions {
	VEC(const char *) expressions;
	struct report_number frame; /* its index in the report */
	bool maps, environment, disassembly;
};
