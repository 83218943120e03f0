/* For arm with zig's musl. Without unwind tables Clang saves no return address in a function that never returns, so no
 * walk could get past the library's own. */
#include <signal.h>
#include <stdlib.h>

/* Behind the program's own code, where the library's lies. */
#define LIBRARY __attribute__((noinline, section("library")))

LIBRARY void abort(void)
{
	raise(SIGABRT);
	_Exit(1);
}

LIBRARY void __assert_fail(const char *expression, const char *file, int line, const char *function)
{
	abort();
}
