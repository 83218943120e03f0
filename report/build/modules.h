/* The modules of a report. */
#pragma once

#include "report/build/builder.h"

/* The report's entry for a module that a frame lies in. Any trouble with its file becomes a warning. */
const struct report_module *modules_use(struct builder *builder, struct module *module);

/* Lists all modules, if that was asked for. */
void modules_finish(struct builder *builder);
