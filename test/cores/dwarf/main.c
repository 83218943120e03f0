/* The other unit of shapes.cc. The linker may discard unused(). */
#include "shapes.h"

NOINLINE int poke(int value)
{
	*null_pointer = value; /* @poke */
	return value;
}

int unused(int value)
{
	return shared(value, poke) * 3;
}

int main(int argc, char **argv)
{
	KEEP(argv);
	return shared(argc, run) + 1; /* @main */
}
