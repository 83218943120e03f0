/* Dies in the way that its argument names. Every architecture's stored cores are of this program. */
#include "../common.h"

#include <alloca.h>
#include <assert.h>
#include <pthread.h>
#include <signal.h>

int without_tables(int (*callback)(int), int value);

#if _CALL_ELF == 1
/* A function pointer names a descriptor here, and a null one would fault before the call. */
static long null_descriptor[3];
static int (*volatile null_function)(int) = (void *)null_descriptor;
#else
static int (*volatile null_function)(int);
#endif
static volatile int started;

/* A leaf that needs many registers. On s390x it parks some in floating-point ones. */
static NOINLINE int store(int value)
{
	volatile long slots[4] = {value};
	long a = slots[0], b = slots[1], c = slots[2], d = slots[3], e = slots[0], f = slots[1], g = slots[2];
	long h = slots[3];

	*(volatile int *)null_pointer = value; /* @store */
	slots[0] = a, slots[1] = b, slots[2] = c, slots[3] = d, slots[0] = e, slots[1] = f, slots[2] = g, slots[3] = h;
	return value;
}

ALWAYS_INLINE int scale(int value)
{
	int result = store(value * 3); /* @scale */
	KEEP(result);
	return result;
}

static NOINLINE int variable_frame(int value)
{
	char *scratch = alloca((size_t)value * 100);
	KEEP(scratch);
	int result = scale(value + 1); /* @variable_frame */
	KEEP(scratch);
	return result;
}

/* A large frame, and a floating-point value that lives across the call. */
static NOINLINE int large_frame(int value)
{
	static volatile double factor = 1.5;
	char scratch[5000];
	double kept = factor * value;
	KEEP(scratch);
	int result = variable_frame(value); /* @large_frame */
	return (int)(kept * result);
}

static NOINLINE int dispatch(int value)
{
	return null_function(value) + 1; /* @dispatch */
}

static NOINLINE int check(int value)
{
	assert(value < 0); /* @check */
	return value;
}

static NOINLINE void plain_handler(int number)
{
	KEEP(number);
	abort();
}

static NOINLINE void info_handler(int number, siginfo_t *info, void *context)
{
	KEEP(info);
	KEEP(context);
	KEEP(number);
	abort();
}

static NOINLINE void faulting_handler(int number)
{
	KEEP(store(number));
}

static NOINLINE int caught_plain(int value)
{
	signal(SIGSEGV, plain_handler);
	return store(value) + 1;
}

/* A plain handler on the main stack faults, and one with SA_SIGINFO on another stack catches that. */
static NOINLINE int caught_nested(int value)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = info_handler, .sa_flags = SA_SIGINFO | SA_ONSTACK},
		  NULL);
	signal(SIGUSR1, faulting_handler);
	return raise(SIGUSR1) + value;
}

/* No fault precedes this handler. */
static NOINLINE int interrupted(int value)
{
	signal(SIGUSR1, plain_handler);
	return raise(SIGUSR1) + value;
}

static NOINLINE void *worker(void *argument)
{
	while (!started)
		continue;
	KEEP(store(1));
	return argument;
}

static NOINLINE int spin(int value)
{
	for (started = 1; started;)
		continue;
	return value;
}

static NOINLINE int threads(int value)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 1 << 18);
	pthread_create(&thread, &attributes, worker, NULL);
	return spin(value) + 1;
}

static NOINLINE int frame_pointers(int value)
{
	return without_tables(store, value) + 1;
}

static NOINLINE int frameless_leaf(int value)
{
	return without_tables(NULL, value) + 1;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(int);
	} ways[] = {
		{"chain", large_frame},  {"call", dispatch},           {"assert", check},
		{"plain", caught_plain}, {"nested", caught_nested},    {"async", interrupted},
		{"threads", threads},    {"pointers", frame_pointers}, {"leaf", frameless_leaf},
	};

	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
		if (argc == 2 && strcmp(argv[1], ways[i].name) == 0)
			KEEP(ways[i].run(argc)); /* @main */
	return 1;
}
