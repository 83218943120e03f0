/* For a machine that is not supported, without a C library: writes its own ID, and stores through a null pointer. */
void _start(void);

#ifdef __m68k__
static long system_call(long number, long first, const void *second, long third)
{
	register long d0 __asm__("d0") = number, d1 __asm__("d1") = first, d3 __asm__("d3") = third;
	register const void *d2 __asm__("d2") = second;

	__asm__ volatile("trap #0" : "+d"(d0) : "d"(d1), "d"(d2), "d"(d3) : "memory");
	return d0;
}

void _start(void)
{
	enum {
		WRITE = 4,
		GETPID = 20
	};
	char digits[12], *end = digits + sizeof digits, *at = end;
	int *volatile nowhere = 0;

	for (long id = system_call(GETPID, 0, 0, 0); id; id /= 10)
		*--at = (char)('0' + id % 10);
	system_call(WRITE, 1, at, end - at);
	*nowhere = 1;
}
#endif
