/* With -DLIBRARY, a library whose leaf keeps no frame pointer. Otherwise its program. */
#include "common.h"

void lookup(int *slot);

#ifdef LIBRARY
static NOINLINE void store(int *slot)
{
	*slot = 1;
}

void lookup(int *slot)
{
	store(slot);
	KEEP(slot);
}
#else
int main(void)
{
	lookup(null_pointer);
	return 0;
}
#endif
