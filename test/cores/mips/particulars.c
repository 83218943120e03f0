/* More ways to die for foreign/crashes.c's program, for what only MIPS does. They run before its main(). */
#include "../common.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static volatile int zero;
__thread volatile int own = 7;

#ifdef __mips__
#define FULL_SIZE __attribute__((nomips16))
#else
#define FULL_SIZE
#endif

static FULL_SIZE NOINLINE void in_delay_slot(void)
{
#ifdef __mips__
	__asm__ volatile(".set noreorder; bal 1f; lw $2, 24(%0); nop; 1: .set reorder"
			 :
			 : "r"(null_pointer)
			 : "$2", "$31");
#endif
}

static NOINLINE void divide(void)
{
	zero = getpid() / zero;
}

static NOINLINE void trap(void)
{
	__builtin_trap();
}

static NOINLINE void store_to_kernel(void)
{
	*(volatile int *)((unsigned long)zero + (1UL << (8 * sizeof(long) - 1))) = 1;
}

static NOINLINE void call_to_kernel(void)
{
	((void (*)(void))((unsigned long)zero + (1UL << (8 * sizeof(long) - 1))))();
	KEEP(zero);
}

/* SIGSYS is 12, which elsewhere is SIGUSR2. */
static NOINLINE void raise_sys(void)
{
	KEEP(raise(SIGSYS));
}

static NOINLINE void *lock_backwards(void *argument)
{
	pthread_mutex_lock(&second);
	pthread_mutex_lock(&first);
	return argument;
}

static NOINLINE void *wait_and_quit(void *argument)
{
	own = 42;
	sleep(1);
	raise(SIGQUIT);
	return argument;
}

static NOINLINE void *read_pipe(void *argument)
{
	int ends[2];
	char buffer[77];

	if (pipe(ends) == 0)
		KEEP(read(ends[0], buffer, sizeof buffer));
	return argument;
}

static NOINLINE void *sleep_long(void *argument)
{
	sleep(1000);
	return argument;
}

static NOINLINE void deadlock(void)
{
	static void *(*const starts[])(void *) = {lock_backwards, read_pipe, sleep_long, wait_and_quit};
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 1 << 17);
	pthread_mutex_lock(&first);
	for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
		pthread_create(&thread, &attributes, starts[i], NULL);
	usleep(300000);
	KEEP(pthread_mutex_lock(&second));
}

static NOINLINE __attribute__((constructor)) void choose(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} ways[] = {
		{"slot", in_delay_slot},      {"divide", divide}, {"trap", trap},         {"wild", store_to_kernel},
		{"wildcall", call_to_kernel}, {"sys", raise_sys}, {"deadlock", deadlock},
	};

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
		if (argc == 2 && strcmp(argv[1], ways[i].name) == 0)
			ways[i].run();
	KEEP(argc);
}
