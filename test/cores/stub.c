/* A fault in a PLT stub whose slot is bound. */
#include "common.h"

#include <stdint.h>
#include <sys/mman.h>

extern char _GLOBAL_OFFSET_TABLE_[];

static NOINLINE int ask(void)
{
	return getppid() + 1;
}

int main(void)
{
	KEEP(ask());
	mprotect((void *)((uintptr_t)_GLOBAL_OFFSET_TABLE_ & -4096), 4096, PROT_NONE);
	KEEP(ask());
	return 0;
}
