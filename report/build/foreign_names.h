/* The names that other tools give a frame: see struct report_site. */
#pragma once

#include "report/build/builder.h"

/* For the site that is not inlined. */
void foreign_names_add(struct builder *builder, const struct place *place, struct report_site *site);
