/* kernel WAY [FILE]: dies of a signal that means something else than it seems to, or of one that looks like it.
 * It exits, and so leaves no core, where this kernel or processor cannot do that. */
#include "common.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
	PAGE = 4096,
	GUARD_INSTALL = 102,
	STACK_SIZE = 256 << 10,
	FILE_SIZE = 1 << 20,
};

static volatile int zero, lowest = INT_MIN, minus_one = -1;
static volatile double huge = 1e308;
static const char *path;

static void require(int condition)
{
	if (!condition)
		exit(0);
}

static char *map_pages(size_t size, int flags)
{
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	require(pages != MAP_FAILED);
	return pages;
}

static NOINLINE void quotient(void)
{
	KEEP(lowest / minus_one);
}

static NOINLINE void quotient_in_memory(void)
{
	int dividend = lowest;

	__asm__ volatile("cltd; idivl %1" : "+a"(dividend) : "m"(minus_one) : "edx");
}

/* Only the half of the register that the instruction uses is zero. */
static NOINLINE void half_zero(void)
{
	int dividend = 1;

	__asm__ volatile("mov %1, %%r9; cltd; idiv %%r9d" : "+a"(dividend) : "r"(1L << 32) : "edx", "r9");
}

static NOINLINE void float_overflow(void)
{
	feenableexcept(FE_OVERFLOW);
	huge *= huge;
}

static NOINLINE void bad_opcode(void)
{
	__asm__ volatile(".byte 0x06");
}

static NOINLINE void misaligned(void)
{
	__asm__ volatile("movaps (%0), %%xmm0" : : "r"(map_pages(PAGE, 0) + 4) : "xmm0");
}

static NOINLINE void huge_page(void)
{
	*(volatile char *)map_pages(2 << 20, MAP_HUGETLB | MAP_NORESERVE) = 1;
}

static void fill(int descriptor, off_t size)
{
	require(ftruncate(descriptor, size) == 0);
	volatile char *pages = mmap(NULL, FILE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
	for (size_t at = 0; at < FILE_SIZE; at += PAGE)
		pages[at] = 1;
}

static NOINLINE void long_file(void)
{
	fill(open(path, O_RDWR | O_CREAT, 0600), FILE_SIZE);
}

static NOINLINE void short_file(void)
{
	fill(open(path, O_RDWR | O_CREAT, 0600), PAGE);
}

static NOINLINE void short_memory_file(void)
{
	fill(memfd_create("ledger", 0), PAGE);
}

static NOINLINE void forbidden_call(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getsid, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter});
	KEEP(getsid(0));
}

/* For faults that need a processor of their own: a process may send itself any code. */
static void pretend(int code, void *address)
{
	siginfo_t info = {.si_signo = SIGSEGV, .si_code = code, .si_addr = address};

	KEEP(syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGSEGV, &info));
}

static NOINLINE void late_tag(void)
{
	pretend(8, NULL);
}

static NOINLINE void wrong_tag(void)
{
	pretend(9, map_pages(PAGE, 0));
}

static NOINLINE void shadow_stack(void)
{
	pretend(10, NULL);
}

/* The signal waits until the handler has returned to the instruction that read. */
static void pretend_key(int number, siginfo_t *info, void *context)
{
	KEEP(context);
	mprotect(info->si_addr, PAGE, PROT_READ);
	signal(number, SIG_DFL);
	pretend(SEGV_PKUERR, info->si_addr);
}

static NOINLINE void locked_read(void)
{
	char *page = map_pages(PAGE, 0);
	int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);

	if (key < 0 || pkey_mprotect(page, PAGE, PROT_READ, key) != 0) {
		mprotect(page, PAGE, PROT_NONE);
		sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = pretend_key, .sa_flags = SA_SIGINFO}, NULL);
	}
	KEEP(*(volatile char *)page);
}

static NOINLINE void ring(void)
{
	require(syscall(SYS_io_uring_setup, 8, &(struct io_uring_params){.flags = IORING_SETUP_SQPOLL}) >= 0);
	usleep(100000);
	KEEP(*null_pointer);
}

static NOINLINE void descend(void)
{
	char frame[256];

	KEEP(frame);
	if (!zero)
		descend();
	KEEP(frame);
}

static void *run_on_guarded_stack(void *guard)
{
	if (guard)
		*(volatile char *)guard = 1;
	descend();
	return NULL;
}

static void start_guarded_thread(int overflows)
{
	char *stack = map_pages(PAGE + STACK_SIZE, MAP_STACK);
	pthread_attr_t attributes;
	pthread_t thread;

	require(madvise(stack, PAGE, GUARD_INSTALL) == 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack + PAGE, STACK_SIZE);
	pthread_create(&thread, &attributes, run_on_guarded_stack, overflows ? NULL : stack);
	pthread_join(thread, NULL);
}

static NOINLINE void into_guard(void)
{
	start_guarded_thread(1);
}

static NOINLINE void at_guard(void)
{
	start_guarded_thread(0);
}

static NOINLINE void overwritten_return(void)
{
	((void *volatile *)__builtin_frame_address(0))[1] = (void *)0x414141414141;
}

static void *library;

static void close_library(void)
{
	dlclose(library);
	KEEP(0);
}

static NOINLINE void closed_library(void)
{
	library = dlopen(path, RTLD_NOW);
	((void (*)(void (*)(void)))dlsym(library, "call_back"))(close_library);
	KEEP(0);
}

static NOINLINE void poisoned_call(void)
{
	void (*volatile function)(void) = (void (*)(void))0xa5a5a5a5a5a5a5a5;

	function();
	KEEP(0);
}

int main(int argc, char **argv)
{
	path = argv[argc - 1];
#define WAY(function)                        \
	if (strcmp(argv[1], #function) == 0) \
	function()
	WAY(quotient);
	WAY(quotient_in_memory);
	WAY(half_zero);
	WAY(float_overflow);
	WAY(bad_opcode);
	WAY(misaligned);
	WAY(huge_page);
	WAY(long_file);
	WAY(short_file);
	WAY(short_memory_file);
	WAY(forbidden_call);
	WAY(late_tag);
	WAY(wrong_tag);
	WAY(shadow_stack);
	WAY(locked_read);
	WAY(ring);
	WAY(into_guard);
	WAY(at_guard);
	WAY(overwritten_return);
	WAY(closed_library);
	WAY(poisoned_call);
	return 0;
}
