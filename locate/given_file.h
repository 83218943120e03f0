/* The file that the user gave as the executable. It may be a script, a debug file, or one of the libraries. */
#pragma once

#include "locate/search.h"

struct given_file {
	struct image *image;     /* NULL unless it is an ELF file */
	const char *interpreter; /* of a script */
	const char *failure;     /* why it is neither; NULL too if there is no operand */
};

const struct given_file *given_file_of(struct process *process);
