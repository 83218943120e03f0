/* A signal that an instruction raised. */
#pragma once

#include "cause/inquiry.h"

/* It also fills in those fields of the report's crash that only a fault has. */
struct finding fault_judge(struct inquiry *inquiry, const struct incident *incident);
