/* Virtual threads, whose frames lie on the heap while no thread carries them. */
#pragma once

#include "runtime/hotspot/threads.h"
#include "runtime/task_sink.h"

/* Appends the frames that a virtual thread has on the heap. Returns why some are missing, or NULL. */
const char *virtual_push_frames(struct vm *vm, uint64_t thread_object, managed_frames *frames);

void virtual_list(struct vm *vm, const struct tasks *threads, struct task_sink *out);
