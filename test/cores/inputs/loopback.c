/* For LD_PRELOAD. Debian 12's debuginfod listens on every address, and needs a port to be named. This has it listen
 * on a free port of 127.0.0.1 alone, and leaves the number in ./port. */
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
int bind(int fd, __CONST_SOCKADDR_ARG asked, socklen_t size)
{
	union {
		struct sockaddr any;
		struct sockaddr_in four;
		struct sockaddr_in6 six;
	} address = {.six.sin6_family = asked.__sockaddr__->sa_family};

	if (address.any.sa_family == AF_INET)
		inet_pton(AF_INET, "127.0.0.1", &address.four.sin_addr);
	else if (address.any.sa_family == AF_INET6)
		inet_pton(AF_INET6, "::ffff:127.0.0.1", &address.six.sin6_addr);
	else
		return (int)syscall(SYS_bind, fd, asked.__sockaddr__, size);
	if (syscall(SYS_bind, fd, &address, size) != 0 || getsockname(fd, &address.any, &size) != 0)
		return -1;
	FILE *file = fopen("port", "w");
	fprintf(file, "%d\n", ntohs(address.four.sin_port));
	return fclose(file);
}
