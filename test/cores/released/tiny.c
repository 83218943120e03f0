/* The program behind the files in this folder. It needs no library, so its reports do not depend on the host's. */
static int *volatile nowhere;

__attribute__((noinline)) static void store(int number)
{
	*nowhere = number;
}

__attribute__((noinline)) static void count(int number)
{
	store(number + 1);
	nowhere = 0;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
void _start(void)
{
	count(41);
}
