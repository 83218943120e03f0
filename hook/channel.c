#include "hook/channel.h"

#include <errno.h>
#include <sys/socket.h>

/* An answer is an errno, perhaps with one descriptor. */
struct answer {
	int reason;
	struct iovec part;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
	struct msghdr message;
};

static void prepare(struct answer *answer, int reason)
{
	*answer = (struct answer){
		.reason = reason,
		.part = {&answer->reason, sizeof answer->reason},
		.message = {.msg_iov = &answer->part,
			    .msg_iovlen = 1,
			    .msg_control = answer->control,
			    .msg_controllen = sizeof answer->control},
	};
}

int channel_ask(int socket, struct request *request, struct bytes data)
{
	struct answer answer;
	int fd = -1;

	if (data.size > sizeof request->data) {
		errno = ENAMETOOLONG;
		return -1;
	}
	request->size = data.size;
	if (data.size)
		memcpy(request->data, data.data, data.size);
	prepare(&answer, EPIPE);
	if (send(socket, request, sizeof *request, MSG_NOSIGNAL) < 0 || recvmsg(socket, &answer.message, 0) < 0)
		return -1;
	const struct cmsghdr *header = CMSG_FIRSTHDR(&answer.message);
	if (header && header->cmsg_type == SCM_RIGHTS)
		memcpy(&fd, CMSG_DATA(header), sizeof fd);
	errno = answer.reason;
	return fd;
}

bool channel_receive(int socket, struct request *request)
{
	return recv(socket, request, sizeof *request, MSG_DONTWAIT) == sizeof *request &&
	       request->size <= sizeof request->data;
}

bool channel_answer(int socket, int fd, int reason)
{
	struct answer answer;

	prepare(&answer, reason);
	struct cmsghdr *header = (struct cmsghdr *)answer.control;
	*header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(header), &fd, sizeof fd);
	if (fd < 0)
		answer.message.msg_controllen = 0;
	return sendmsg(socket, &answer.message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}
