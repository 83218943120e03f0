/* The code that a runtime describes in its own way: Go's, and generated code. */
#pragma once

#include "runtime/go/table.h"
#include "runtime/jit/jit.h"

struct runtimes {
	struct core *core;
	struct jit *jit;
	struct map go_tables; /* by the address of a struct module */
};

/* See jit_open() for the paths. */
struct runtimes *runtimes_open(struct core *core, const char *perf_map, const char *core_path);

/* The Go function that holds the address. */
bool runtimes_go_function(struct runtimes *runtimes, uint64_t address, struct go_function *function);

/* Names a place in Go's code, and returns true. Any other is for symbolize_places(): one in an object that a code
 * generator registered gets that as its module. Afterwards it goes through runtimes_finish_place(). */
bool runtimes_begin_place(struct runtimes *runtimes, bool names_only, struct place *place);

/* Gives a place that still has no name the one that was registered or that the perf map has, and puts generated code
 * into the module "[jit]". */
void runtimes_finish_place(struct runtimes *runtimes, struct place *place);
