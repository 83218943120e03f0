/* handlers plain|nested|altstack|restorer|entry: a crash inside signal handlers. */
#include "common.h"

#include <signal.h>
#include <sys/syscall.h>

static int nested;

static NOINLINE void write_log(void)
{
	*null_pointer = 1; /* @write_log */
}

static NOINLINE void on_inner(int number)
{
	write_log(); /* @on_inner */
	KEEP(number);
}

static NOINLINE void on_outer(int number)
{
	if (nested)
		raise(SIGUSR2);
	write_log();
	KEEP(number);
}

/* Its very first instruction faults, so the address before the pc is another function's. */
static NOINLINE void touch(volatile int *target)
{
	*target = 1; /* @touch */
}

static NOINLINE void serve(int by_fault)
{
	if (by_fault)
		touch(null_pointer);
	else
		raise(SIGUSR1);
	KEEP(by_fault);
}

#ifdef __x86_64__
/* A trampoline that no CFI describes. */
void bare_restorer(void);
__asm__(".text; nop; bare_restorer: mov $15, %eax; syscall");

static void use_bare_restorer(void)
{
	enum {
		HAS_RESTORER = 0x04000000
	};
	const unsigned long action[] = {(unsigned long)on_outer, HAS_RESTORER, (unsigned long)bare_restorer, 0};

	syscall(SYS_rt_sigaction, SIGUSR1, action, NULL, sizeof action[3]);
}
#endif

int main(int argc, char **argv)
{
	const char *mode = argv[argc - 1];
	int by_fault = strcmp(mode, "entry") == 0;
	stack_t stack = {.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
	struct sigaction action = {.sa_handler = on_outer, .sa_flags = strcmp(mode, "altstack") == 0 ? SA_ONSTACK : 0};

	sigaltstack(&stack, NULL);
	sigaction(by_fault ? SIGSEGV : SIGUSR1, &action, NULL);
	signal(SIGUSR2, on_inner);
	nested = strcmp(mode, "nested") == 0;
#ifdef __x86_64__
	if (strcmp(mode, "restorer") == 0)
		use_bare_restorer();
#endif
	serve(by_fault);
	return 0;
}
