/* Globals and thread-locals, in a second thread that crashes. It is also built for other architectures. */
#include "ask.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

extern int library_copied;
void library_ask(int seed);

struct mixed {
	char letter;
	int64_t wide;
	int low : 3;
	unsigned high : 11;
	double real;
	short row[3];
} mixed = {'m', -5000000000, -2, 1234, 2.5, {7, -8, 9}};
struct mixed *to_mixed = &mixed;
static int namesake = 100;
__thread int own_local = 7;
__thread char aligned_local[3] __attribute__((aligned(64)));
static __thread short zero_local;
static int *volatile nowhere;

static void *work(void *unused)
{
	void *plugin = dlopen("./plugin.so", RTLD_NOW);

	(void)unused;
	own_local += 10;
	aligned_local[2] = 42;
	zero_local = -3;
	library_copied = 21;
	KEEP(zero_local);
	KEEP(namesake);
	library_ask(4);
	((void (*)(int))dlsym(plugin, "plugin_ask"))(6);
	ASK_SIGNED(mixed.wide);
	ASK_SIGNED(to_mixed->low);
	ASK_SIGNED(to_mixed->high);
	ASK_REAL(mixed.real * 3);
	ASK_SIGNED(mixed.row[1]);
	ASK_UNSIGNED(sizeof(struct mixed));
	ASK_UNSIGNED(sizeof(long));
	ASK_POINTER(" <mixed>", to_mixed);
	ASK_SIGNED(namesake);
	ASK_SIGNED(own_local);
	ASK_SIGNED(+aligned_local[2]);
	ASK_SIGNED(zero_local);
	ASK_POINTER("", &own_local);
	ASK_AS("errno", "%d", EDOM);
	fflush(stdout);
	errno = EDOM;
	KEEP(errno);
	*nowhere = 1;
	return NULL;
}

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, work, NULL);
	return pthread_join(thread, NULL);
}
