/* The pass behind --print, --maps, --env and --disassemble. */
#pragma once

#include "report/build/builder.h"

/* Call it once the cause is found, and before the frames are trimmed. False if --frame names none. */
bool answers_add(struct builder *builder, struct error *error);
