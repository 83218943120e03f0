/* deaths FUNCTION [HANDLER]: dies in that function. A handler may catch the first signal and end the process its way.
 * A line "address 0x..." on standard output gives the address of the fault. */
#include "common.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

/* MOVED shifts every line, as an edit further up would. */
#ifdef MOVED
#line 1000
#endif

enum {
	PAGE = 4096,
	ALTERNATE_STACK_SIZE = 64 << 10,
};

static volatile int zero;
static char *volatile pointer;

static void point_at(char *address)
{
	dprintf(STDOUT_FILENO, "address %p\n", address);
	pointer = address;
}

static NOINLINE void null_read(void)
{
	KEEP(null_pointer[6]);
}

static NOINLINE void null_far(void)
{
	KEEP(null_pointer[100000]);
}

static NOINLINE void null_compare(void)
{
	int pair[2] = {0};

	qsort(pair, 2, sizeof *pair, (int (*)(const void *, const void *))pointer);
	KEEP(pair);
}

static NOINLINE void null_string(void)
{
	KEEP(strlen(pointer));
}

static NOINLINE void unmapped(void)
{
	char *pages = mmap(NULL, (size_t)3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	point_at(pages + PAGE + 8);
	munmap(pages + PAGE, PAGE);
	*pointer = 1;
}

static NOINLINE void poisoned(void)
{
	point_at((char *)0xa5a5a5a5a5a5a5a5);
	KEEP(*pointer);
}

static NOINLINE void constant(void)
{
	point_at("fixed");
	*pointer = 'F';
}

static NOINLINE void short_file(void)
{
	int fd = open("ledger.dat", O_RDWR | O_CREAT | O_TRUNC, 0600);

	point_at((char *)mmap(NULL, (size_t)2 * PAGE, PROT_READ, MAP_SHARED, fd, PAGE) + 100);
	KEEP(*pointer);
}

static NOINLINE void null_call(void)
{
	((void (*)(void))pointer)();
	KEEP(0);
}

static NOINLINE void heap_call(void)
{
	point_at(calloc(1, 32));
	((void (*)(void))pointer)();
	KEEP(0);
}

static NOINLINE void poisoned_call(void)
{
	point_at((char *)0xa5a5a5a5a5a5a5a5);
	((void (*)(void))pointer)();
	KEEP(0);
}

static NOINLINE void divide(void)
{
	KEEP(getpid() / zero);
}

static NOINLINE void illegal(void)
{
	__builtin_trap();
}

static NOINLINE void check(int limit, int count)
{
	assert(limit > 0);
	assert(count < limit);
}

static NOINLINE void bad_limit(void)
{
	check(zero, 1);
	KEEP(0);
}

/* The same callers as above, so that only the expression tells the two apart. */
static NOINLINE void either_check(void)
{
	check(getenv("SECOND") ? 1 : 0, 1);
	KEEP(0);
}

static NOINLINE void double_free(void)
{
	pointer = malloc(24);
	free(pointer);
	free(pointer);
	KEEP(0);
}

static NOINLINE void long_name(void)
{
	char name[4];

	pointer = "longer than four";
	strcpy(name, pointer);
	KEEP(name);
}

static NOINLINE void long_number(void)
{
	char digits[4];

	sprintf(digits, "%d", zero + 123456);
	KEEP(digits);
}

static NOINLINE void canary(void)
{
	char name[24];

	pointer = name;
	for (int i = 0; i < 28 + zero; i++)
		pointer[i] = 'x';
}

static NOINLINE void give_up(void)
{
	abort();
}

/* The C library has a function of this name too. */
static NOINLINE void unlink_chunk(void)
{
	abort();
}

static NOINLINE void killed(void)
{
	pid_t victim = getpid(), sender = fork();

	if (sender == 0) {
		dprintf(STDOUT_FILENO, "sender %d\n", getpid());
		_exit(kill(victim, SIGSEGV));
	}
	for (;;)
		pause();
}

static NOINLINE void descend(void)
{
	char frame[256];

	KEEP(frame);
	if (!zero)
		descend();
	KEEP(frame);
}

static NOINLINE void tock(void);

static NOINLINE void tick(void)
{
	char frame[200];

	KEEP(frame);
	if (!zero)
		tock();
	KEEP(frame);
}

static NOINLINE void tock(void)
{
	char frame[90];

	KEEP(frame);
	tick();
	KEEP(frame);
}

static NOINLINE void narrate(void)
{
	char line[100];

	snprintf(line, sizeof line, "%f", (double)zero);
	if (!zero)
		narrate();
	KEEP(line);
}

static void *run(void *function)
{
	((void (*)(void))function)();
	return NULL;
}

static void in_thread(void (*function)(void))
{
	pthread_t thread;

	pthread_create(&thread, NULL, run, (void *)function);
	pthread_join(thread, NULL);
}

static NOINLINE void thread_overflow(void)
{
	in_thread(descend);
}

static NOINLINE void thread_null(void)
{
	in_thread(null_read);
}

/* The page lies just beyond the guard of a small stack, and so is near sp. */
static NOINLINE void beyond_guard(void)
{
	char *pages = mmap(NULL, (size_t)12 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pthread_attr_t attributes;
	pthread_t thread;

	mprotect(pages, PAGE, PROT_NONE);
	mprotect(pages + (size_t)2 * PAGE, PAGE, PROT_NONE);
	point_at(pages);
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, pages + (size_t)3 * PAGE, (size_t)9 * PAGE);
	pthread_create(&thread, &attributes, run, (void *)null_string);
	pthread_join(thread, NULL);
}

static sigjmp_buf recovery;

static void recover(int number)
{
	signal(number, SIG_DFL);
	siglongjmp(recovery, 1);
}

static NOINLINE void abort_after_assertion(void)
{
	signal(SIGABRT, recover);
	if (!sigsetjmp(recovery, 1))
		bad_limit();
	abort();
}

static NOINLINE void on_alarm(int number)
{
	KEEP(number);
	abort();
}

static NOINLINE void alarm_after_fault(void)
{
	signal(SIGSEGV, recover);
	if (!sigsetjmp(recovery, 1))
		null_read();
	signal(SIGALRM, on_alarm);
	ualarm(10000, 0);
	for (;;)
		KEEP(0);
}

static NOINLINE void fault_again(int number)
{
	*null_pointer = number;
}

static NOINLINE void endless_faults(void)
{
	sigaction(SIGSEGV, &(struct sigaction){.sa_handler = fault_again, .sa_flags = SA_NODEFER}, NULL);
	null_read();
}

static void abort_with_info(int number, siginfo_t *info, void *context)
{
	KEEP(number + (long)info + (long)context);
	abort();
}

static void raise_again(int number)
{
	signal(number, SIG_DFL);
	raise(number);
	KEEP(number);
}

static void kill_process(int number)
{
	signal(number, SIG_DFL);
	kill(getpid(), number);
	pause();
}

static void install(const char *handler)
{
	struct sigaction action = {.sa_handler = raise_again};

	if (strcmp(handler, "abort") == 0)
		action = (struct sigaction){.sa_sigaction = abort_with_info, .sa_flags = SA_SIGINFO | SA_RESETHAND};
	else if (strcmp(handler, "raise") == 0) /* otherwise the signal waits until the handler has returned */
		action.sa_flags = SA_NODEFER;
	else if (strcmp(handler, "raise_with_info") == 0)
		action.sa_flags = SA_NODEFER | SA_SIGINFO;
	else if (strcmp(handler, "kill") == 0)
		action.sa_handler = kill_process;
	if (strcmp(handler, "alternate") == 0) {
		sigaltstack(&(stack_t){.ss_sp = malloc(ALTERNATE_STACK_SIZE), .ss_size = ALTERNATE_STACK_SIZE}, NULL);
		action.sa_flags = SA_ONSTACK;
	}
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGABRT, &action, NULL);
}

#define WAY(function)               \
	{                           \
#function, function \
	}

static const struct {
	const char *name;
	void (*die)(void);
} ways[] = {
	WAY(null_read),
	WAY(null_string),
	WAY(unmapped),
	WAY(poisoned),
	WAY(constant),
	WAY(short_file),
	WAY(null_call),
	WAY(heap_call),
	WAY(poisoned_call),
	WAY(divide),
	WAY(illegal),
	WAY(bad_limit),
	WAY(either_check),
	WAY(double_free),
	WAY(long_name),
	WAY(canary),
	WAY(give_up),
	WAY(killed),
	WAY(descend),
	WAY(tick),
	WAY(thread_overflow),
	WAY(thread_null),
	WAY(null_far),
	WAY(null_compare),
	WAY(long_number),
	WAY(unlink_chunk),
	WAY(narrate),
	WAY(beyond_guard),
	WAY(abort_after_assertion),
	WAY(alarm_after_fault),
	WAY(endless_faults),
};

int main(int argc, char **argv)
{
	if (argc > 2)
		install(argv[2]);
	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
		if (strcmp(ways[i].name, argv[1]) == 0)
			ways[i].die();
	return 0;
}
