/* Java frames and stubs, in place of a thread's frames in the code cache. */
#pragma once

#include "runtime/hotspot/vm.h"

void java_frames_add(struct vm *vm, struct task *task, struct frame_sink *out);
