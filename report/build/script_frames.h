/* The frames that only runtimes know, among the native ones. */
#pragma once

#include "report/build/builder.h"

void script_frames_add(struct builder *builder);
