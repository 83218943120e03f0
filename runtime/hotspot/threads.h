/* The VM's Java threads: their names, and the locks that they wait for. */
#pragma once

#include "runtime/hotspot/objects.h"

/* The JavaThread of a thread of the process, or 0. */
uint64_t threads_find(struct vm *vm, int32_t tid);

/* Its Thread object, or 0. */
uint64_t threads_object(struct vm *vm, uint64_t thread);

/* The ID of the thread that a Thread object stands for or that carries it, or 0. */
int32_t threads_tid_of(struct vm *vm, uint64_t object);

/* The virtual thread that it carries, or 0. */
uint64_t threads_mounted(struct vm *vm, uint64_t thread);

bool threads_wait(struct vm *vm, const struct task *task, struct wait *wait);
