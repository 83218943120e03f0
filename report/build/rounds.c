#include "report/build/rounds.h"

#include "base/deadline.h"
#include "locate/locate.h"

struct report *rounds_report(struct process_source *source, const struct round_options *options,
			     struct warnings *warnings, struct process **process, struct error *error)
{
	size_t earlier_warnings = warnings->lines.count;

	for (;;) {
		struct process_options opening = {options->find_machine, locate_start(warnings->arena, options->files),
						  options->record_pages};
		*process = process_open(warnings->arena, source, &opening, warnings, error);
		if (!*process)
			return NULL;
		if (!options->files->sysroot)
			files_of(*process)->sysroot = source->root;
		struct report *report = build_report(*process, options->build, error);
		if (!report || !source->fetch || deadline_passed || !source->fetch(source))
			return report;
		warnings_keep(warnings, earlier_warnings);
	}
}
