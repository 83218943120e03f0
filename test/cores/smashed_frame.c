/* A function overwrites its own return address, and faults before it returns. Compile it without optimization. */
#include "common.h"

static NOINLINE int fault(void)
{
	return *null_pointer;
}

static NOINLINE int trample(size_t size)
{
	memset(__builtin_frame_address(0), 'A', size);
	return fault();
}

int main(void)
{
	return trample(64);
}
