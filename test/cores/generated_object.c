/* The object that generated.c loads. Its one function is where its code begins. */
#include "common.h"

ALWAYS_INLINE void call_back(void (*service)(void))
{
	service(); /* @call_back */
}

void kernel(void (*service)(void))
{
	char room[300];

	KEEP(room);
	call_back(service); /* @kernel */
	KEEP(room);
}
