/* Waiting until another thread sleeps in a system call, so that its stack is the same in every run. */
#pragma once

#include "common.h"

#include <pthread.h>

/* `tid` is 0 until the thread has stored its ID there, just before the call that blocks. */
static inline void await_sleep(const volatile int *tid)
{
	for (char line[256] = ""; !strstr(line, ") S "); usleep(1000)) {
		char path[64];
		snprintf(path, sizeof path, "/proc/self/task/%d/stat", *tid);
		FILE *file = *tid ? fopen(path, "r") : NULL;
		if (file && !fgets(line, sizeof line, file))
			line[0] = '\0';
		if (file)
			fclose(file);
	}
}
