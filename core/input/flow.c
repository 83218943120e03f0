#include "core/input/flow.h"

#include "base/deadline.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
	PIPE_SIZE = 1 << 20 /* the most that any user may ask for, by default */
};

struct descriptor_flow {
	struct flow flow;
	struct arena *arena;
	int fd;
};

static size_t read_descriptor(struct flow *flow, uint8_t *buffer, size_t size)
{
	const struct descriptor_flow *self = (struct descriptor_flow *)flow;

	for (;;) {
		if (deadline_passed) {
			flow->fault = "the time is up (--timeout)";
			return 0;
		}
		ssize_t got = read(self->fd, buffer, size);
		if (got >= 0)
			return (size_t)got;
		if (errno == EAGAIN) {
			poll(&(struct pollfd){.fd = self->fd, .events = POLLIN}, 1, -1);
		} else if (errno != EINTR) {
			flow->fault = arena_printf(self->arena, "reading failed: %s", strerror(errno));
			return 0;
		}
	}
}

struct flow *flow_of_descriptor(struct arena *arena, int fd)
{
	struct descriptor_flow *self = arena_new(arena, struct descriptor_flow);

	/* The two ends of a larger pipe wake each other less often. Where this fails, nothing is lost. */
	fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
	*self = (struct descriptor_flow){{.produce = read_descriptor}, arena, fd};
	return &self->flow;
}

struct bytes flow_peek(struct flow *flow)
{
	flow->peeked = (struct bytes){flow->start, flow_read(flow, flow->start, sizeof flow->start)};
	return flow->peeked;
}

size_t flow_take(struct bytes *held, uint8_t *buffer, size_t size)
{
	struct bytes part = bytes_slice(*held, 0, size);

	if (part.size)
		memcpy(buffer, part.data, part.size);
	*held = bytes_slice(*held, part.size, UINT64_MAX);
	return part.size;
}

size_t flow_read_some(struct flow *flow, uint8_t *buffer, size_t size)
{
	if (flow->peeked.size)
		return flow_take(&flow->peeked, buffer, size);
	size_t got = flow->ended ? 0 : flow->produce(flow, buffer, size);
	flow->ended = !got;
	return got;
}

size_t flow_read(struct flow *flow, uint8_t *buffer, size_t size)
{
	size_t done = 0;

	for (size_t got = 1; done < size && got; done += got)
		got = flow_read_some(flow, buffer + done, size - done);
	return done;
}

const char *flow_fault(const struct flow *flow)
{
	const char *fault = NULL;

	for (; flow; flow = flow->inner)
		if (flow->fault)
			fault = flow->fault;
	return fault;
}
