/* For aarch64 and riscv64, without a C library. WAY is the function to die in. */
#define NOINLINE __attribute__((noinline))

static void (*volatile target)(void) = (void (*)(void))0x4141414141414141;

NOINLINE static void call_something(void)
{
	__asm__ volatile("");
}

#ifdef __aarch64__
/* kill(getpid(), SIGABRT) */
NOINLINE void abort(void)
{
	for (;;)
		__asm__ volatile("mov x8, 172; svc 0; mov x1, 6; mov x8, 129; svc 0" : : : "x0", "x1", "x8");
}

NOINLINE void __assert_fail(const char *text, const char *file, unsigned line, const char *function)
{
	__asm__ volatile("" : : "r"(text), "r"(file), "r"(line), "r"(function));
	abort();
}

NOINLINE void check(void)
{
	__assert_fail("stock > 0", "shop.c", 77, "check");
}
#endif

NOINLINE void overwritten_return(void)
{
	void *volatile *record = __builtin_frame_address(0);

	call_something();
#ifdef __aarch64__
	record[1] = (void *)target;
#else
	record[-1] = (void *)target;
#endif
}

NOINLINE void wild_call(void)
{
	target();
	__asm__ volatile("");
}

NOINLINE void overflow(void)
{
	volatile int largest = __INT_MAX__;

	largest = largest + 1;
}

void _start(void) /* NOLINT */
{
	WAY();
	__builtin_trap();
}
