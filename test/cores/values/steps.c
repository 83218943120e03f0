/* For x86_64. Thread N runs N instructions of the same calls, and then waits in the handler of the trap. So one core
 * has a frame at every instruction. An argument named aNUMBER always holds that number. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __clang__
#define OPAQUE __attribute__((noinline))
#else
#define OPAQUE __attribute__((noipa))
#endif
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")
#define ESCAPE(variable) __asm__ volatile("" : : "r"(&(variable)) : "memory")

enum {
	STACK_SIZE = 64 << 10
};

volatile long sink;
static __thread long steps_left;
static sem_t parked;
static volatile int has_finished;

OPAQUE long step_leaf(long a11, int a12)
{
	return a11 * a12 + sink;
}

OPAQUE long step_many(long a21, long a22, long a23, long a24, long a25, long a26, long a27, long a28)
{
	sink = step_leaf(a21 - 10, 12);
	return a21 + a22 + a23 + a24 + a25 + a26 + a27 + a28;
}

OPAQUE long step_aligned(long a31, int a32)
{
	char buffer[64] __attribute__((aligned(64)));

	ESCAPE(buffer);
	ESCAPE(a31);
	return step_leaf(11, 12) + a31 + a32;
}

OPAQUE long step_aligned_and_sized(long a41, int a42)
{
	char buffer[32] __attribute__((aligned(32))), sized[a42];

	ESCAPE(buffer);
	USE(sized);
	ESCAPE(a41);
	return step_leaf(11, 12) + a41 + a42;
}

OPAQUE long step_pushing(long a51, long a52, long a53)
{
	ESCAPE(a51);
	sink = step_many(21, 22, 23, 24, 25, 26, 27, 28);
	sink = step_leaf(11, 12);
	return a51 + a52 * a53;
}

OPAQUE long step_early(long a61, long a62)
{
	if (sink == a61)
		return 0;
	ESCAPE(a62);
	sink = step_leaf(11, 12);
	USE(a61);
	return step_leaf(a61 - 50, 12);
}

static void on_trap(int number)
{
	(void)number;
	if (steps_left-- > 0)
		return;
	sem_post(&parked);
	for (;;)
		pause();
}

/* What an earlier call left in a stack slot must not pass for the argument. */
static OPAQUE void soil_stack(void)
{
	char room[2048];

	memset(room, 0x55, sizeof room);
	ESCAPE(room);
}

static OPAQUE void call_all(void)
{
	sink = step_aligned(31, 32);
	sink = step_aligned_and_sized(41, 42);
	sink = step_pushing(51, 52, 53);
	sink = step_early(61, 62);
}

static void *run(void *steps)
{
	stack_t own = {mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 0,
		       STACK_SIZE};

	sigaltstack(&own, NULL);
	steps_left = (intptr_t)steps;
	soil_stack();
	__asm__ volatile("pushf; orw $0x100, (%%rsp); popf" : : : "memory");
	call_all();
	__asm__ volatile("pushf; andw $~0x100, (%%rsp); popf" : : : "memory");
	has_finished = 1;
	sem_post(&parked);
	return NULL;
}

int main(void)
{
	struct sigaction action = {.sa_handler = on_trap, .sa_flags = SA_ONSTACK};
	pthread_attr_t attributes;
	pthread_t thread;

	sigaction(SIGTRAP, &action, NULL);
	sem_init(&parked, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	for (intptr_t steps = 0; !has_finished; steps++) {
		sink = 0;
		if (pthread_create(&thread, &attributes, run, (void *)steps) != 0)
			return 1;
		sem_wait(&parked);
	}
	abort();
}
