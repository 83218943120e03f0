/* Bytes that can be read once, in order. A flow that unwraps a format reads from another. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

enum {
	FLOW_PEEK_SIZE = 128,
	FLOW_CHUNK_SIZE = 128 << 10, /* worth a system call, and small enough for the processor's cache */
};

struct flow {
	/* Gives at least one byte, or none at the end. It is not called again after that. */
	size_t (*produce)(struct flow *flow, uint8_t *buffer, size_t size);
	struct flow *inner; /* or NULL */
	const char *fault;  /* why it ended early */
	bool ended;
	struct bytes peeked; /* produced, and not yet read */
	uint8_t start[FLOW_PEEK_SIZE];
};

struct flow *flow_of_descriptor(struct arena *arena, int fd);

/* The first FLOW_PEEK_SIZE bytes, or all if there are fewer. Call it once, before any read. */
struct bytes flow_peek(struct flow *flow);

/* Gives what is at hand, and nothing only at the end. */
size_t flow_read_some(struct flow *flow, uint8_t *buffer, size_t size);

/* For a flow that holds bytes: moves up to `size` of them to the buffer. */
size_t flow_take(struct bytes *held, uint8_t *buffer, size_t size);

/* Gives fewer bytes than asked only at the end. */
size_t flow_read(struct flow *flow, uint8_t *buffer, size_t size);

/* The fault of the innermost flow that has one, since it caused the others; or NULL. */
const char *flow_fault(const struct flow *flow);
