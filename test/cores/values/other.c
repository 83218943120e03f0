/* A second unit, with a type and a variable that share their names with the first's. */
#include "ask.h"

struct point {
	double x;
};
struct hidden {
	int secret;
};
enum {
	FAR_AWAY = 77
};

static struct point origin = {0.5};
static int tally = 200;
struct hidden the_hidden = {55}, *hidden = &the_hidden;
int far_away = FAR_AWAY;

void other_ask(void)
{
	static int calls;

	calls += 3;
	KEEP(calls);
	KEEP(tally);
	KEEP(origin);
	ASK_AS("'other.c'::tally", "%d", tally);
	ASK_AS("other_ask::calls", "%d", calls);
	ASK_REAL(origin.x);
	ASK_SIGNED(hidden->secret);
	ASK_SIGNED(FAR_AWAY + 0);
}
