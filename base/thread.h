/* Second threads for work that takes milliseconds. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Starts run(data), on another processor if the process may use one. False if there can be no thread. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *data);
