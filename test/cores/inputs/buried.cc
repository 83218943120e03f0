/* Throws an exception that lies in the middle of a heap of so many megabytes, and whose text lies elsewhere in it. */
#include <cstdlib>
#include <cstring>
#include <stdexcept>

static char *volatile latest;

static void fill(long megabytes)
{
	const size_t size = 60000;

	for (long i = 0; i < megabytes * 1000000 / (long)size; i++)
		latest = static_cast<char *>(memset(malloc(size), 0x5a, size));
}

__attribute__((noinline)) static void late_order(long megabytes)
{
	fill(megabytes / 2);
	std::runtime_error error("order 4711 is late");
	fill(megabytes / 8);
	try {
		throw std::runtime_error(error);
	} catch (...) {
		fill(megabytes / 8 * 3);
		std::terminate();
	}
}

int main(int, char **argv)
{
	late_order(atol(argv[1]));
}
