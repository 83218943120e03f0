#include "cmd/timeout.h"

#include "base/deadline.h"
#include "cmd/program.h"

#include <sys/time.h>
#include <unistd.h>

enum {
	WALK_SECONDS = 2,  /* for what came of a stream that took all the time */
	GRACE_SECONDS = 5, /* to finish in */
};

static const char *timed_subject;

static void on_alarm(int number)
{
	(void)number;
	if (!deadline_passed) {
		deadline_passed = true;
		return;
	}
	/* It formats into a buffer of its own, and calls write(). */
	program_complain(
		timed_subject,
		"the time is up (--timeout), and there is no report yet"); /* NOLINT(bugprone-signal-handler) */
	_exit(EXIT_NO_REPORT);
}

static void set_timer(double seconds)
{
	struct itimerval timer = {.it_interval.tv_sec = GRACE_SECONDS, .it_value.tv_sec = (time_t)seconds};

	timer.it_value.tv_usec = (suseconds_t)((seconds - (double)timer.it_value.tv_sec) * 1e6);
	timer.it_value.tv_usec += seconds > 0 && !timer.it_value.tv_sec && !timer.it_value.tv_usec;
	setitimer(ITIMER_REAL, &timer, NULL);
}

void timeout_start(double seconds, const char *subject)
{
	if (seconds <= 0)
		return;
	timed_subject = subject;
	deadline_passed = false;
	/* Without SA_RESTART, so that a read which waits comes back. */
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
	set_timer(seconds);
}

void timeout_after_input(void)
{
	if (!deadline_passed)
		return;
	set_timer(WALK_SECONDS);
	deadline_passed = false;
}

void timeout_end(void)
{
	if (timed_subject)
		set_timer(0);
}
