/* The standard library's own checks: _GLIBCXX_ASSERTIONS, _GLIBCXX_DEBUG and libc++'s hardening. */
#pragma once

#include "runtime/finding.h"

/* clang keeps the text of a __builtin_verbose_trap as the name of an inlined function: PREFIX$CATEGORY$TEXT. */
#define CXX_TRAP_PREFIX "__clang_trap_msg"

/* Proposes a finding, and returns true, if one of them failed. */
bool cxx_explain_assertion(struct process *process, const struct incident *incident, struct findings *out);
