#include "hook/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	/* By number, since what crashed may be the service that looks names up. */
	NOBODY = 65534,
	MAX_NOBODYS_TASKS = 4096,
	STATM_DATA_FIELD = 5,
};

/* The names that an architecture lacks are skipped. */
static const char *const allowed_calls[] = {
	"read",
	"pread64",
	"write",
	"writev",
	"lseek",
	"_llseek",
	"ftruncate",
	"ftruncate64",
	"close",
	"dup",
	"dup2",
	"dup3",
	"fstat",
	"fstat64",
	"poll",
	"ppoll",
	"ppoll_time64",
	"send",
	"sendto",
	"recvmsg",
	"brk",
	"mmap",
	"mmap2",
	"mremap",
	"munmap",
	"mprotect",
	"madvise",
	"futex",
	"futex_time64",
	"clone",
	"set_robust_list",
	"wait4",
	"exit",
	"exit_group",
	"alarm",
	"setitimer",
	"rt_sigaction",
	"rt_sigprocmask",
	"rt_sigreturn",
	"sigreturn",
	"sigaltstack",
	"restart_syscall",
	"clock_gettime",
	"clock_gettime64",
	"getpid",
	"gettid",
	"geteuid",
	"geteuid32",
	"getrandom",
	"rseq",
	"sched_yield",
	"sysinfo",
};

/* Calls that are allowed where an argument, under a mask, has one value. */
static const struct {
	const char *name;
	unsigned argument;
	uint64_t mask, value;
} narrowed_calls[] = {
	{"newfstatat", 3, AT_EMPTY_PATH, AT_EMPTY_PATH}, {"fstatat64", 3, AT_EMPTY_PATH, AT_EMPTY_PATH},
	{"statx", 2, AT_EMPTY_PATH, AT_EMPTY_PATH},      {"fcntl", 1, UINT32_MAX, F_GETFD},
	{"fcntl", 1, UINT32_MAX, F_SETPIPE_SZ},          {"fcntl64", 1, UINT32_MAX, F_GETFD},
	{"fcntl64", 1, UINT32_MAX, F_SETPIPE_SZ},        {"prlimit64", 0, UINT32_MAX, 0},
	{"prctl", 0, UINT32_MAX, PR_SET_PDEATHSIG},
};

/* Every other call fails with ENOSYS, which makes the C library try an older one, as it must for clone3. */
static int filter_calls(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
	int status = filter ? 0 : -ENOMEM;

	for (size_t i = 0; i < COUNT_OF(allowed_calls) && !status; i++)
		status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(allowed_calls[i]), 0);
	for (size_t i = 0; i < COUNT_OF(narrowed_calls) && !status; i++)
		status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(narrowed_calls[i].name),
					  1,
					  SCMP_CMP64(narrowed_calls[i].argument, SCMP_CMP_MASKED_EQ,
						     narrowed_calls[i].mask, narrowed_calls[i].value));
	if (!status)
		status = seccomp_load(filter);
	seccomp_release(filter);
	return status;
}

static void close_others(const int *kept, size_t count)
{
	int highest = STDERR_FILENO;

	for (size_t i = 0; i < count; i++)
		highest = kept[i] > highest ? kept[i] : highest;
	closefrom(highest + 1);
	for (int fd = STDERR_FILENO + 1; fd < highest; fd++) {
		bool wanted = false;
		for (size_t i = 0; i < count; i++)
			wanted |= kept[i] == fd;
		if (!wanted)
			close(fd);
	}
}

static bool lower_limit(unsigned resource, uint64_t most)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) != 0)
		return false;
	limit.rlim_cur = limit.rlim_max = min_u64(limit.rlim_cur, most);
	return setrlimit(resource, &limit) == 0;
}

/* RLIMIT_DATA, unlike RLIMIT_AS, leaves out the debug files that are mapped. */
static uint64_t data_size(const struct sandbox *sandbox)
{
	char text[256] = "", *next = text;
	uint64_t pages = 0;

	if (pread(sandbox->memory_counts, text, sizeof text - 1, 0) > 0)
		for (unsigned i = 0; i <= STATM_DATA_FIELD; i++)
			pages = strtoull(next, &next, 10);
	return pages * (uint64_t)getpagesize();
}

/* A user namespace with one user has no ID to change to. Its root is no more than that user, less the capabilities. */
static bool drop_privilege(void)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};

	if (geteuid() == 0) {
		bool changed = setresgid(NOBODY, NOBODY, NOBODY) == 0 && setresuid(NOBODY, NOBODY, NOBODY) == 0;
		if (changed ? !lower_limit(RLIMIT_NPROC, MAX_NOBODYS_TASKS) : errno != EINVAL)
			return false;
	}
	return syscall(SYS_capset, &header, none) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0;
}

bool sandbox_enter(struct sandbox *sandbox, const int *kept, size_t kept_count, struct sandbox_limits limits,
		   struct error *error)
{
	close_others(kept, kept_count);
	sandbox->memory_counts = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
	if (!drop_privilege() || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 ||
	    !lower_limit(RLIMIT_FSIZE, limits.file_size) ||
	    !lower_limit(RLIMIT_DATA, data_size(sandbox) + limits.memory))
		return error_set(error, "cannot give up privilege: %s", strerror(errno));
	int status = filter_calls();
	return !status || error_set(error, "cannot filter system calls: %s", strerror(-status));
}

int sandbox_fork(const struct sandbox *sandbox, uint64_t memory, unsigned seconds)
{
	uint64_t before = data_size(sandbox);
	pid_t child = fork();

	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		lower_limit(RLIMIT_DATA, before + memory);
		lower_limit(RLIMIT_NPROC, 0);
		signal(SIGALRM, SIG_DFL);
		alarm(seconds);
	}
	return child;
}
