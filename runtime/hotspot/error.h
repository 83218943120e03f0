/* What the VM's handler of fatal errors was told. */
#pragma once

#include "runtime/runtime.h"

/* `module` is libjvm, which must have its symbol table. */
void java_error_explain(struct process *process, struct module *module, const struct incident *incident,
			struct findings *out);
