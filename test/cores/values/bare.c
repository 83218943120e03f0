/* Without a C library, for a machine whose own does not start under qemu-user. */
void _start(void);

struct mixed {
	char letter;
	long long wide;
	int low : 3;
} mixed;
__thread int own_local = 7;
static int *volatile nowhere;

void _start(void)
{
	mixed.wide = -5000000000;
	mixed.low = -2;
	__asm__ volatile("" : : : "memory");
	*nowhere = 1;
}
