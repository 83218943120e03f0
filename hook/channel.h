/* The socket on which the half without privilege asks, and the half with it answers. */
#pragma once

#include "base/reader.h"

#include <limits.h>

enum request_type {
	REQUEST_START,   /* answered once the process has been looked at, and the core may be drained */
	REQUEST_CLAIM,   /* number: the core's process ID. data: its auxiliary vector. Gives the process's facts */
	REQUEST_MAPPED,  /* number: where a module starts. Gives its file */
	REQUEST_OPEN,    /* data: a path, with its NUL. Gives the file */
	REQUEST_MEMORY,  /* gives the process's memory, by address */
	REQUEST_OUTCOME, /* data: a struct outcome */
};

struct request {
	uint32_t type;
	uint32_t secure; /* in a claim: the core shows that the process ran with more rights than its user has */
	uint64_t number;
	size_t size;
	uint8_t data[PATH_MAX];
};

/* Sends the request with the data, and returns the answer's descriptor, or -1 with errno set: to 0 if all is well. */
int channel_ask(int socket, struct request *request, struct bytes data);

/* False once the other end has gone, or has sent anything but a request. */
bool channel_receive(int socket, struct request *request);

/* Never blocks. `fd` is -1 for none, and stays open. */
bool channel_answer(int socket, int fd, int reason);
