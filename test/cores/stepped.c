/* A program for test/tools/single-step, with the frames that are hard to get right at every instruction. */
#include "common.h"

#include <alloca.h>
#include <stdarg.h>

static volatile int sink;

NOINLINE static int leaf(int value)
{
	return value * 3 + sink;
}

NOINLINE __attribute__((cold)) static void complain(int value)
{
	sink = leaf(value) + 1;
}

/* The frame is built only behind the first test, and taken down in two places. */
NOINLINE static int shrink_wrapped(const int *values, int count)
{
	int sum = 0;

	if (count < 2)
		return count;
	for (int i = 0; i < count; i++) {
		if (values[i] == 7)
			return leaf(sum);
		sum += leaf(values[i]);
	}
	return sum;
}

NOINLINE static int with_cold_part(int value)
{
	int result = leaf(value);

	if (value == 5) {
		complain(result);
		result += leaf(result);
	}
	return result + leaf(1);
}

NOINLINE static int with_alloca(int size)
{
	char *bytes = alloca((size_t)size);

	memset(bytes, size, (size_t)size);
	KEEP(bytes);
	return leaf(bytes[0]) + 1;
}

NOINLINE static int many_arguments(long a, long b, long c, long d, long e, long f, long g, long h)
{
	return leaf((int)(a + b + c + d + e + f)) + (int)(g * h);
}

NOINLINE static int realigned(int size)
{
	char block[64] __attribute__((aligned(64)));
	char varying[size];

	KEEP(block);
	KEEP(varying);
	return many_arguments(1, 2, 3, 4, 5, 6, size, sink) + 1;
}

/* With -fstack-clash-protection, a loop touches each page. */
NOINLINE static int probed(int index)
{
	char large[40000];

	large[index] = 1;
	KEEP(large);
	return leaf(large[index]) + 1;
}

NOINLINE static int variadic(int count, ...)
{
	va_list arguments;
	int sum = 0;

	va_start(arguments, count);
	while (count--)
		sum += leaf(va_arg(arguments, int));
	va_end(arguments);
	return sum;
}

NOINLINE static int recursive(int depth)
{
	int result = depth ? recursive(depth - 1) : leaf(0);

	KEEP(result);
	return result + depth;
}

static int compare(const void *left, const void *right)
{
	return leaf(*(const int *)left) - leaf(*(const int *)right);
}

NOINLINE static int dispatch(int choice)
{
	int values[] = {3, 1, choice, 2};

	switch (choice) {
	case 0:
		return shrink_wrapped(values, 1) + shrink_wrapped(values, 4);
	case 1:
		return with_alloca(100) + 1;
	case 2:
		return realigned(50) + 2;
	case 3:
		return probed(choice);
	case 4:
		return variadic(3, 1, 2, 3) + 4;
	case 5:
		return with_cold_part(4) + with_cold_part(choice);
	case 6:
		qsort(values, 4, sizeof *values, compare);
		return values[0];
	case 7:
		return shrink_wrapped(values, 4) + recursive(3);
	default:
		abort();
	}
}

NOINLINE static int interpret(const unsigned char *program)
{
	static const void *const labels[] = {&&stop, &&run, &&negate};
	int result = 0;

	goto *labels[*program++];
run:
	result += dispatch(*program++);
	goto *labels[*program++];
negate:
	result = -leaf(result);
	goto *labels[*program++];
stop:
	return result;
}

NOINLINE __attribute__((noreturn)) static void finish(int result)
{
	sink = leaf(result);
	_exit(0);
}

int main(void)
{
	static const unsigned char program[] = {1, 0, 1, 1, 1, 2, 2, 1, 3, 1, 4, 1, 5, 1, 6, 1, 7, 0};

	__asm__ volatile("int3"); /* the stepping starts here */
	finish(interpret(program));
}
