/* The text of /proc/PID/maps. */
#pragma once

#include "process/process.h"

/* Adds the mappings that it lists. Their paths point into the text, which is changed. */
void maps_text_parse(struct process *process, char *text);
