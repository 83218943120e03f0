/* A recursion in which some variables stay, some come back, and some change in every frame. It logs each
 * frame's as --locals and --args show them. */
#include <stdio.h>
#include <stdlib.h>

enum {
	DEPTH = 4000
};

struct rung {
	int height;
};

static void (*volatile end)(void) = abort;

static int climb(int height, const char *word, struct rung *below)
{
	static const char *const words[] = {"", "one", "a longer text, so that the values fill more than one buffer"};
	struct rung rung = {height};
	int fixed = 7, third = height % 3;

	printf("frame height=%d;word=%p \"%s\";below=%p -> {height = %d};rung={height = %d};fixed=%d;third=%d\n",
	       height, (const void *)word, word, (void *)below, below->height, rung.height, fixed, third);
	if (height == DEPTH) {
		fflush(stdout);
		end();
	}
	return climb(height + 1, words[third], &rung) + fixed;
}

int main(void)
{
	return climb(0, "first", &(struct rung){-1});
}
