/* A process with a real program's DWARF and made-up memory, for the fuzzers of values. */
#pragma once

#include "value/activation.h"

enum {
	/* Low, so that the small numbers which a fuzzer likes are pointers into it. */
	FAKE_PROGRAM_DATA = 0x100,
};

struct fake_program {
	struct arena arena;
	struct bytes input;
	struct activations stack; /* without frames */
};

/* The file is one that test/fuzz/programs has left in FUZZ_PROGRAMS, or by default in build/fuzz/programs. Without it
 * the process has no names. */
struct process *fake_program_open(struct fake_program *program, const char *file, struct bytes memory);
