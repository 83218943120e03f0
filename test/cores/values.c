/* Variables of every kind of type, alive in the frames above a crash. */
#include "common.h"

#include <stdbool.h>
#include <stdint.h>

/* Keeps a variable in memory. */
#define HOLD(variable) __asm__ volatile("" : : "m"(variable) : "memory")

enum colour {
	RED = -1,
	GREEN,
	BLUE = 200
};

enum access {
	READ = 1,
	WRITE = 2,
	RUN = 4
};

struct point {
	int x, y;
};

struct packet {
	unsigned version : 3;
	int offset : 9;
	enum access access : 4;
	bool last : 1;
	unsigned long long serial : 40;
	union {
		short code;
		unsigned short unsigned_code;
	};
	struct point corner[2];
	char tag[8];
};

struct nest {
	struct {
		struct {
			struct {
				struct point deepest;
			} c;
		} b;
	} a;
};

typedef int (*handler)(int);

static volatile int seed = 7;

static NOINLINE int twice(int n)
{
	return 2 * n;
}

static NOINLINE double fall(float single, double real, long long wide, const char *text)
{
	*null_pointer = 1;
	HOLD(seed);
	KEEP(wide);
	KEEP(text);
	return single + real;
}

ALWAYS_INLINE int wrap(int first, int second)
{
	static int calls = 41;
	int sum = first + second;
	HOLD(calls);
	calls++;
	{
		int inner = sum * 3;
		sum += (int)fall((float)first / 2, second / 4.0, -5000000000LL * first, "tab\t\"quoted\" \xc3\xa9");
		KEEP(inner);
	}
	KEEP(first);
	KEEP(second);
	return sum;
}

/* An optimizer keeps the structure in two registers, and knows the rest by arithmetic or as constants. */
static NOINLINE int split(int base)
{
	struct point pair = {base + 1, seed * 5};
	const int constant = -42;
	const double ratio = 0.375;
	unsigned doubled = (unsigned)base * 2;
	double scaled = base * 1.5;
	int result = wrap(pair.x, pair.y);
	KEEP(pair.x);
	KEEP(pair.y);
	KEEP(base);
	return result;
}

/* Its argument is dead at the call, and only the caller knows it. */
static NOINLINE int forget(int passed)
{
	int result = split(seed);
	KEEP(result);
	return result;
}

static NOINLINE int aggregates(int count)
{
	struct packet packet = {5, -200, READ | RUN, true, 0xfedcba9876, {-3}, {{1, 2}, {3, 4}}, "abc"};
	struct nest nest = {{{{{8, 9}}}}};
	int matrix[2][3] = {{1, 2, 3}, {4, 5, 6}};
	short many[1000] = {0};
	uint8_t bytes[3] = {0, 1, 255};
	int sized[count];
	for (int i = 0; i < count; i++)
		sized[i] = i * i;
	KEEP(&packet);
	KEEP(&nest);
	KEEP(matrix);
	KEEP(many);
	KEEP(bytes);
	KEEP(sized);
	int result = forget(1234);
	KEEP(count);
	return result;
}

static NOINLINE int scalars(void)
{
	char letter = 'q';
	signed char tiny = -128;
	unsigned short half = 65535;
	int64_t least = INT64_MIN;
	uint64_t most = UINT64_MAX;
	bool yes = true;
	float third = 1.0f / 3;
	long double extended = -1234.5625L;
	double _Complex wave = 1.5 + 2.0i;
	enum colour colour = RED, odd = 77;
	handler action = twice;
	int (*plain)(int) = NULL;
	const char *const *nothing = NULL;
	char *wild = (char *)16;
	void *all[] = {&letter, &tiny,   &half, &least,  &most,  &yes,     &third, &extended,
		       &wave,   &colour, &odd,  &action, &plain, &nothing, &wild};
	KEEP(all);
#ifdef __SIZEOF_INT128__
	__int128 huge = -((__int128)1 << 100);
	KEEP(&huge);
#endif
	int result = aggregates(seed - 3);
	KEEP(all);
	return result;
}

int main(void)
{
	int result = scalars();
	KEEP(result);
	return result;
}
