#include "hook/listener.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* From <linux/pidfd.h> and <asm-generic/socket.h>, which are older than this in Debian 12 and 13. */
struct peer {
	uint64_t mask, cgroup;
	uint32_t pid, process, parent;
	uint32_t uid, gid, other_ids[6];
	int32_t exit_code;
	uint32_t dump, signal;
};

#define PEER_GET _IOWR(0xff, 11, struct peer)
#ifndef SO_PEERPIDFD
#define SO_PEERPIDFD 77
#endif

enum {
	PEER_HAS_IDS = 3,
	PEER_HAS_DUMP = 1 << 4,
	PEER_HAS_SIGNAL = 1 << 6,
	DUMP_BEGUN = 1 << 0,
	DUMP_FOR_USER = 1 << 2,

	MAX_CRASHES_AT_ONCE = 64, /* further ones wait */
};

/* What a listener that has ended left behind is replaced. Anything else at the path stays, and makes bind() fail. */
static void remove_if_stale(const struct sockaddr_un *address)
{
	int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct stat status;

	if (probe < 0)
		return;
	if (lstat(address->sun_path, &status) == 0 && S_ISSOCK(status.st_mode) &&
	    connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 && errno == ECONNREFUSED)
		unlink(address->sun_path);
	close(probe);
}

static int open_socket(const char *path)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	size_t length = strlen(path);

	errno = length ? ENAMETOOLONG : ENOENT;
	if (!length || length >= sizeof address.sun_path)
		return -1;
	memcpy(address.sun_path, path, length);
	remove_if_stale(&address);
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return -1;
	/* The kernel connects with its own rights, so no user needs any. */
	mode_t usual = umask(S_IXUSR | S_IRWXG | S_IRWXO);
	bool listening = bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0;
	umask(usual);
	if (!listening)
		close(fd);
	return listening ? fd : -1;
}

static bool identify(int connection, struct crash *crash, struct error *error)
{
	struct peer peer = {.mask = PEER_HAS_IDS | PEER_HAS_DUMP | PEER_HAS_SIGNAL};
	socklen_t size = sizeof(int);
	struct rlimit limit = {0};
	int pidfd;

	if (getsockopt(connection, SOL_SOCKET, SO_PEERPIDFD, &pidfd, &size) != 0 ||
	    ioctl(pidfd, PEER_GET, &peer) != 0 || (peer.mask & PEER_HAS_IDS) != PEER_HAS_IDS ||
	    !(peer.mask & PEER_HAS_DUMP) || !(peer.dump & DUMP_BEGUN))
		return error_set(error, "a connection is refused, since the kernel does not say that it is a crash's");
	prlimit((pid_t)peer.process, RLIMIT_CORE, NULL, &limit);
	*crash = (struct crash){
		.pid = peer.process,
		.pidfd = (uint64_t)pidfd,
		.uid = peer.uid,
		.gid = peer.gid,
		.signal = peer.mask & PEER_HAS_SIGNAL && peer.signal < NSIG ? peer.signal : 0,
		.time = (uint64_t)time(NULL),
		.limit = limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX : limit.rlim_cur,
		.dumpable = peer.dump & DUMP_FOR_USER ? 1 : 2,
	};
	return true;
}

static void interrupt(int number)
{
	(void)number;
}

bool listener_await(const char *path, struct crash *crash, struct error *error)
{
	int listener = open_socket(path);
	unsigned running = 0;

	if (listener < 0)
		return error_set(error, "%s", strerror(errno));
	/* A crash of our own would wait for us. */
	prctl(PR_SET_DUMPABLE, 0);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = interrupt}, NULL);
	for (;;) {
		while (running && waitpid(-1, NULL, running < MAX_CRASHES_AT_ONCE ? WNOHANG : 0) > 0)
			running--;
		int connection = accept(listener, NULL, NULL);
		if (connection < 0) {
			if (errno != EINTR)
				sleep(1); /* descriptors or memory have run out */
			continue;
		}
		pid_t child = fork();
		if (child == 0) {
			signal(SIGCHLD, SIG_DFL);
			close(listener);
			dup2(connection, STDIN_FILENO);
			close(connection);
			return identify(STDIN_FILENO, crash, error);
		}
		running += child > 0;
		close(connection);
	}
}
