/* From a source to its report, as often as the source needs to have served every page well. */
#pragma once

#include "locate/files.h"
#include "report/build/build.h"

struct round_options {
	machine_finder *find_machine;
	const struct files *files;
	const struct build_options *build;
	bool record_pages;
};

/* Sets `process` to the one that the report is of. Returns NULL after an error. */
struct report *rounds_report(struct process_source *source, const struct round_options *options,
			     struct warnings *warnings, struct process **process, struct error *error);
