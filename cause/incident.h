/* Finding the signal that a report is about, behind any handlers. */
#pragma once

#include "cause/inquiry.h"

struct incident incident_find(struct inquiry *inquiry);
