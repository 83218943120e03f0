/* Finding a module's binary, and checking that it is the build that ran. */
#pragma once

#include "core/core.h"

/* Sets the module's status, image and trouble, and its bias if that was not known. */
void locate_binary(struct core *core, struct module *module);
