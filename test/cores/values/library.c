/* A shared library with variables of each kind. The program has its own copy of `library_copied`. */
#include "ask.h"

int library_copied = 1;
static int namesake = 300;
__thread long library_local = 5;

void library_ask(int seed)
{
	library_local += seed;
	namesake += seed;
	KEEP(namesake);
	ASK_SIGNED(library_local);
	ASK_SIGNED(library_copied);
}
