/* A kind of input that a process can be read from. */
#pragma once

#include "core/byte_source.h"
#include "process/process.h"

/* What the user named: a live process, or else the unwrapped bytes of a file or stream. */
struct source_request {
	int32_t pid;
	struct byte_source *bytes;
};

struct source_kind {
	/* NULL unless the request is of this kind. What is wrong with it is told when the process is opened. */
	struct process_source *(*open)(struct arena *arena, const struct source_request *request);
};
