/* Fills a heap that is larger than a stream's budget. Then a thread faults, and its handler aborts on an alternate
 * stack. With an argument, the fault is in code that the middle of the heap called. */
#include "common.h"

#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

enum {
	HEAP_SIZE = 64 << 20,
	STACK_SIZE = 256 << 10,
};

static NOINLINE void on_fault(int number)
{
	KEEP(number);
	abort();
}

static NOINLINE void fault(void)
{
	*null_pointer = 1;
}

static NOINLINE void interrupted(void)
{
	fault();
	KEEP(0);
}

static NOINLINE void *worker(void *heap)
{
	static char alternate[STACK_SIZE];
	static ucontext_t context;

	sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
	sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
	if (heap) {
		getcontext(&context);
		context.uc_stack = (stack_t){.ss_sp = (char *)heap + HEAP_SIZE / 2, .ss_size = STACK_SIZE};
		makecontext(&context, interrupted, 0);
		setcontext(&context);
	}
	interrupted();
	KEEP(heap);
	return NULL;
}

int main(int argc, char **argv)
{
	char *heap = memset(malloc(HEAP_SIZE), 0x5a, HEAP_SIZE);
	pthread_t thread;

	KEEP(heap);
	KEEP(argv);
	pthread_create(&thread, NULL, worker, argc > 1 ? heap : NULL);
	pthread_join(thread, NULL);
	return 0;
}
