#include "base/deadline.h"

volatile sig_atomic_t deadline_passed;
