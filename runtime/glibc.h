/* What the C library keeps in a process's memory. */
#pragma once

#include "core/core.h"

/* Whether the module is part of the C or C++ runtime: libc, the dynamic linker, libstdc++, the vDSO and their like. */
bool glibc_is_runtime(const char *module_name);

/* The text that a failed assertion or check left before it called abort(), or NULL. `module` holds abort(). */
const char *glibc_abort_message(struct core *core, struct module *module);

/* The ID of the thread that holds the pthread mutex at the address, or 0 unless that looks like a mutex which some
 * thread waits for. */
int32_t glibc_contended_mutex_owner(struct core *core, uint64_t address);

/* The same for a mutex with PTHREAD_PRIO_INHERIT, and 0 for any other. The address may be that of one of its fields. */
int32_t glibc_inheriting_mutex_owner(struct core *core, uint64_t address);
