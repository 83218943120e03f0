/* The end of the time that --timeout allows. Work that can take long asks, and then settles for less. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* A signal handler sets it. */
extern volatile sig_atomic_t deadline_passed;
