/* without_tmpfile PROGRAM [ARGUMENT...]: runs it as on NFS or an older overlayfs, which refuse O_TMPFILE. */
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	struct scmp_arg_cmp flags = SCMP_A2(SCMP_CMP_MASKED_EQ, O_TMPFILE, O_TMPFILE);

	if (argc > 1 && filter &&
	    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EOPNOTSUPP), SCMP_SYS(openat), 1, flags) == 0 &&
	    seccomp_load(filter) == 0)
		execvp(argv[1], argv + 1);
	perror(argv[0]);
	return EXIT_FAILURE;
}
