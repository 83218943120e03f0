/* For aarch64 and riscv64, without a C library. WAY is the function to die in. */
#define NOINLINE __attribute__((noinline))

enum {
	GETPID = 172,
};

static void (*volatile target)(void) = (void (*)(void))0x4141414141414141;

NOINLINE static long call_kernel(long number, long first, long second)
{
#ifdef __aarch64__
	register long a __asm__("x0") = first, b __asm__("x1") = second, n __asm__("x8") = number;
	__asm__ volatile("svc 0" : "+r"(a) : "r"(b), "r"(n));
#else
	register long a __asm__("a0") = first, b __asm__("a1") = second, n __asm__("a7") = number;
	__asm__ volatile("ecall" : "+r"(a) : "r"(b), "r"(n));
#endif
	return a;
}

NOINLINE void overwritten_return(void)
{
	void *volatile *record = __builtin_frame_address(0);

	call_kernel(GETPID, 0, 0);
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
