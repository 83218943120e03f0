/* Generated code: what its generator registered in the process's memory, and what a perf map calls it.
 * Nothing is looked for until an address needs it. */
#pragma once

#include "runtime/jit/registry.h"

/* `perf_map` is the file that the user named, or NULL for perf-PID.map beside `core_path`, which may be NULL too. */
struct jit *jit_open(struct core *core, const char *perf_map, const char *core_path);

/* Whether the address is in code that no file of a module holds. */
bool jit_is_generated(struct core *core, uint64_t address);

/* All that is known of generated code at the address. For a module's own code, that is only what a shared libunwind
 * has registered, which overrides the module's tables. */
const struct jit_code *jit_code_at(struct jit *jit, uint64_t address);

/* What the perf map calls the address, or NULL. */
const char *jit_perf_name(struct jit *jit, uint64_t address);

/* Whether the address is in code that V8 made, at run time or when it was built. */
bool jit_is_v8(struct jit *jit, uint64_t address);

/* The module "[jit]" of the mapping that holds the address. The first call adds it to the core's modules. */
struct module *jit_module(struct jit *jit, uint64_t address);
