/* A library that was mapped from the middle of another file, as from an archive that is not compressed. */
#pragma once

#include "locate/search.h"

/* Offers the image at the module's offset in the file at its path. */
bool inner_image_search(struct search *search, const struct module *module);
