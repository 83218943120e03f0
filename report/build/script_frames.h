/* The frames that only runtimes know, among the native ones. */
#pragma once

#include "report/build/builder.h"

void script_frames_add(struct builder *builder);

/* Without a pc or a module. */
struct report_site *script_frames_new_site(struct builder *builder, const struct script_frame *frame);
